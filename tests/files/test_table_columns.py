"""Tables as loggers and people write them, and as Petoi's firmware plays them."""

import numpy as np
import pytest

from robotrl.driving.export.command import export
from robotrl.errors import InputError
from robotrl.gait.cycle import Cycle
from robotrl.gait.table import read_table
from robotrl.runs.fit import fit
from tests.support import space_of, table_text

SPACE = space_of("quad12")
CYCLE = SPACE.family.cycle(SPACE.start | {"period_s": 0.85})
TABLE = table_text(SPACE, CYCLE)
SECOND_TIME = "0.017708"


def read(tmp_path, content, robot="quad12", **units):
    (tmp_path / "t.csv").write_text(content)
    return read_table(tmp_path / "t.csv", space_of(robot).family.body, **units)


def with_column(heading, cells, table=TABLE):
    """`cells` maps a row to its text."""
    lines = table.splitlines()
    return "".join(f"{line},{({0: heading} | cells).get(i, '')}\n" for i, line in enumerate(lines))


def stamped(heading, first, per_s):
    header, *rows = (line.split(",", 1) for line in TABLE.splitlines())
    stamps = [f"{first + round(float(time) * per_s)},{rest}" for time, rest in rows]
    return "\n".join([f"{heading},{header[1]}", *stamps])


@pytest.mark.parametrize(
    ("content", "note"),
    [
        (with_column("Remarks", {3: "slips, a little", 9: '"two\nlines"'}), "'Remarks'"),
        (with_column("Remarks", {}) + "," * 13 + "the end\n", "'Remarks'"),
        (with_column("left_front_knee_measured_deg", {1: "4"}), "'left_front_knee_measured_deg'"),
        (with_column("time_ms", {}), "'time_ms'"),
        (TABLE.replace("_deg", ""), "as deg"),
        (table_text(SPACE, CYCLE, unit="rad").replace("_rad", ""), "as rad"),
        (TABLE.replace("time_s", "Time"), "Time as seconds"),
        (stamped("timestamp_ns", 1_800_000_000 * 10**9, 1e9), None),
        (stamped("t [µs]", 5000, 1e6).replace("_deg", " (°)"), None),
        ("# " + table_text(SPACE, CYCLE, " "), None),
        ("# " + TABLE.replace("_deg", "_rad").splitlines()[0] + "\n" + TABLE, None),
    ],
    ids=range(11),
)
def test_a_log_gives_the_same_angles_and_says_how_it_was_read(tmp_path, content, note):
    table = read(tmp_path, content)
    assert table.times_s == pytest.approx(np.arange(48) * CYCLE.period_s / 48, abs=1e-5)
    assert np.allclose(table.angles_rad, CYCLE.angles_rad, atol=1e-5)
    assert [note in said for said in table.notes] == [True] * bool(note)


def test_a_unit_in_a_heading_counts_before_a_flag(tmp_path):
    table = read(tmp_path, TABLE, angle_unit="rad", time_unit="ms")
    assert table.as_cycle(SPACE.family.body).period_s == pytest.approx(CYCLE.period_s, abs=1e-5)
    assert np.allclose(table.angles_rad, CYCLE.angles_rad, atol=1e-5)


def test_one_plain_decimal_comma_settles_the_others(tmp_path):
    rows = [";".join([f"0,{row}00", *["12,125"] * 12]) for row in range(4)]
    table = read(tmp_path, "\n".join([TABLE.splitlines()[0].replace(",", ";"), *rows]))
    assert np.degrees(table.angles_rad) == pytest.approx(12.125)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (TABLE.replace(SECOND_TIME, "7" * 100_000 + "x"), "line 3, time_s: .* too long"),
        (TABLE.replace(SECOND_TIME, "7" * 200_000), "line 3: a cell is too long"),
        (TABLE.replace(SECOND_TIME, '"1,500"'), "line 3, time_s: '1,500' is ambiguous"),
        (with_column("Remarks", {}).replace(SECOND_TIME, "#REF!"), "line 3, time_s: '#REF!'"),
        (with_column("Remarks", {30: '"slips'}), "line 31: a quotation runs on"),
        (with_column("left_middle_knee_deg", {}), "'left_middle_knee_deg'.* another robot's"),
        (with_column("Time (s)", {}), "time_s has two columns"),
        (TABLE.replace("time_s", "frame"), "no column for time_s"),
        (stamped("time", 0, 1000), "time: the unit .* unclear.* --time-unit"),
        (TABLE.replace("_deg", "").replace("-", ""), "unclear.* --angle-unit"),
    ],
    ids=range(10),
)
def test_what_cannot_be_told_is_refused(tmp_path, content, words):
    with pytest.raises(InputError, match=words):
        read(tmp_path, content)


def crawl(robot, reach_deg):
    """A gait whose first shoulder swings to this angle."""
    space = space_of(robot)
    cycle = space.family.cycle(space.start)
    angles = cycle.angles_rad.copy()
    shoulder = angles[:, space.family.body.joint_names.index("left_front_shoulder")]
    shoulder += np.radians(reach_deg) - (shoulder.max() if reach_deg > 0 else shoulder.min())
    return table_text(space, Cycle(angles, cycle.period_s)), angles


def test_a_bittle_table_is_taken_as_its_firmware_clamps_it(tmp_path):
    space, (text, angles) = space_of("bittle"), crawl("bittle", 92)
    angles[:, 0] = np.minimum(angles[:, 0], np.radians(80))
    gait = read(tmp_path, text, "bittle").as_gait("crawl", space.family)
    assert np.allclose(gait.cycle(space.family).angles_rad, angles, atol=np.radians(0.51))
    (note,) = gait.notes
    assert "left_front_shoulder at 80 deg (the table has 92)" in note
    assert note in export(tmp_path / "t.csv", "csv", tmp_path / "out.csv", "bittle").notes
    fitted = fit(space.family.body, tmp_path / "t.csv", tmp_path / "gait.yaml")
    assert fitted.notes == (note,)
    assert np.allclose(fitted.table_feet_m, space.family.kinematics.feet(angles), atol=1e-6)


@pytest.mark.parametrize(
    ("robot", "reach_deg"), [("bittle", -47), ("bittle", 140), ("quad12", 124)]
)
def test_no_other_limit_is_clamped(tmp_path, robot, reach_deg):
    table = read(tmp_path, crawl(robot, reach_deg)[0], robot)
    with pytest.raises(InputError, match=f"reaches {reach_deg} deg, outside its limits"):
        table.as_gait("crawl", space_of(robot).family)
