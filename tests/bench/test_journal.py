import pytest
from hypothesis import given
from hypothesis import strategies as st

from robotrl.bench.journal import storage
from robotrl.bench.journal.migration import from_version_2
from robotrl.bench.journal.records import Notice
from robotrl.bench.operator import Operator
from robotrl.body.description import find_robot_file
from robotrl.body.servo import Servo
from robotrl.errors import InputError
from robotrl.learn import METHODS
from robotrl.runs import resume as resuming
from tests.support import Script, short_run


@pytest.fixture(scope="module")
def lines(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole") / "run"
    with pytest.raises(KeyboardInterrupt):
        short_run(Script(orders={6: KeyboardInterrupt()}), folder)
    return (folder / storage.NAME).read_bytes().splitlines(keepends=True)[:-1]  # to the last trial


def written(folder, content):
    (folder / storage.NAME).write_bytes(content)
    return folder


def walks(run):
    return [(trial.phase, trial.gait, trial.speed_m_s) for trial in run.trials]


@pytest.mark.parametrize("method", METHODS)
def test_a_broken_run_ends_as_an_unbroken_one(tmp_path, method, no_report):
    settings = {
        "method": method,
        "trials": 4 if method in ("pooled", "gradient") else 15,
        "world": "worn",
    }
    check = 3 + settings["trials"]
    stops = Script(orders=dict.fromkeys((2, check - 1, check + 2), KeyboardInterrupt()))
    with pytest.raises(KeyboardInterrupt):
        short_run(stops, tmp_path, **settings)
    while stops.orders:
        with pytest.raises(KeyboardInterrupt):
            resuming.resume(tmp_path, stops)
    assert walks(resuming.resume(tmp_path, stops)) == walks(short_run(**settings))


@given(st.data())
def test_a_torn_last_line_costs_that_trial_alone(tmp_path, lines, data):
    kept = data.draw(st.integers(0, len(lines[-1])))
    with storage.reopen(written(tmp_path, b"".join(lines[:-1]) + lines[-1][:kept])) as reopened:
        reopened.append(Notice(text="after"))
    run = storage.Reader(tmp_path).run
    assert len(run.trials) == 5 + (kept >= len(lines[-1]) - 1)
    assert run.notices[-1] == "after"


@given(st.data())
def test_earlier_damage_is_refused_and_left_as_it_is(tmp_path, lines, data):
    index = data.draw(st.integers(0, len(lines) - 3))
    line = bytearray(lines[index])
    line[data.draw(st.integers(0, len(line) - 2))] ^= 1
    content = b"".join(
        [*lines[:index], data.draw(st.sampled_from([line, b""])), *lines[index + 1 :]]
    )
    with pytest.raises(InputError, match=f"line {index + 1}"):
        resuming.resume(written(tmp_path, content), Operator())
    assert (tmp_path / storage.NAME).read_bytes() == content


def test_a_journal_survives_windows_line_ends(tmp_path, lines):
    content = b"".join(lines).replace(b"\n", b"\r\n")
    assert len(storage.Reader(written(tmp_path, content)).run.trials) == 6


def test_a_later_format_asks_for_an_upgrade(tmp_path, lines):
    content = lines[0].replace(b'"format_version":', b'"format_version":9', 1)
    with pytest.raises(InputError, match="Upgrade"):
        storage.Reader(written(tmp_path, content))


def test_only_one_process_writes_a_run(tmp_path, lines, inline_cli):
    with storage.reopen(written(tmp_path, b"".join(lines))):
        second = inline_cli("resume", tmp_path)
    assert second.returncode == 2
    assert "another robotrl is writing" in second.stderr


def test_out_never_overwrites(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="already exists"):
        short_run(folder=tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


def test_an_older_journals_servo_keeps_only_the_figures_that_its_owner_gave():
    listed = {"stall_torque_n_m": 1.86, "lag_s": 0.04, "deadband_deg": 0.088}
    stored = {"model": "sts3215", "speed_rad_s": 4.0, "resolution_deg": 0.088} | listed
    servo = Servo.model_validate(from_version_2({"body": {"servo": stored}})["body"]["servo"])
    assert servo == Servo.model_validate({"model": "sts3215", "speed_rad_s": 4.0})
    own = {"model": "ds3218", "speed_rad_s": 6.0, "resolution_deg": 0.4} | listed
    assert from_version_2({"body": {"servo": dict(own)}})["body"]["servo"] == own


def test_a_dry_run_says_that_its_robot_file_changed_and_keeps_the_old_robot(tmp_path):
    robot, text = tmp_path / "robot.yaml", find_robot_file("quad12").read_text()
    robot.write_text(text)
    stops = Script(orders=dict.fromkeys((1, 2), KeyboardInterrupt()))
    with pytest.raises(KeyboardInterrupt):
        short_run(stops, tmp_path / "run", robot=robot)
    robot.write_text(text.replace("mass_kg: 0.27", "mass_kg: 0.3"))
    with pytest.raises(KeyboardInterrupt):
        resuming.resume(tmp_path / "run", stops)
    assert "torso.mass_kg from 0.27 to 0.3" in stops.run.notices[0]
    assert stops.run.space.family.body.torso.mass_kg == 0.27
