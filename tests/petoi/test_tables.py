import csv

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from robotrl.body.description import find_robot_file, load_body
from robotrl.driving.export.petoi import skill_file
from robotrl.errors import InputError
from robotrl.gait import opencat
from robotrl.gait.cycle import Cycle
from robotrl.hal.petoi import protocol
from robotrl.twin.devices.petoi_legs import Legs
from tests.petoi.wire import BIBOARD, NYBOARD
from tests.support import space_of

BUFFER_BYTES = {BIBOARD: 2507, NYBOARD: 467}


def numbers_in(text):
    """Petoi's Skill Composer reads the whole numbers inside the first pair of braces."""
    inside = text[text.index("{") + 1 : text.index("}")]
    return [int(number) for number in inside.replace(",", " ").split()]


@pytest.mark.parametrize("robot", [BIBOARD, NYBOARD])
@given(point=st.lists(st.floats(0, 1), min_size=12, max_size=12), cycles=st.integers(1, 3))
def test_any_gait_fits_the_board_and_keeps_its_period(robot, point, cycles):
    space = space_of(robot)
    point = (
        space.point(space.start)
        if space.family.objection(space.gait(np.array(point)))
        else np.array(point)
    )
    cycle, pass_s = (
        space.family.cycle(space.as_played(space.gait(point))),
        space.family.playback.frame_s,
    )
    board = opencat.described_board(space.family.body)
    legs = Legs(space.family.body, board, pass_s)
    plan = opencat.behaviour(legs.joints, board, cycle, cycles, pass_s, (0.8, 0.5))

    assert len(protocol.upload(plan.table).data) - 1 <= BUFFER_BYTES[robot]
    assert plan.cycle_passes == len(cycle.angles_rad)
    table = [value for row in plan.table for value in row]
    assert sum(legs.behave(table, lambda: False)) == pytest.approx(plan.passes * pass_s)
    assert np.all(plan.poses_rad >= space.family.body.min_rad - 1e-9)
    assert np.all(plan.poses_rad <= space.family.body.max_rad + 1e-9)
    for end in plan.poses_rad[[0, -1]]:
        assert end == pytest.approx(cycle.centre_rad, abs=np.radians(0.51))
    looped = plan.poses_rad[board.ramp_in_frames : -board.ramp_out_frames]
    assert all(np.isclose(cycle.angles_rad, pose).all(axis=1).any() for pose in looped)


@pytest.mark.parametrize("robot", [BIBOARD, NYBOARD])
def test_a_small_step_in_any_parameter_survives_rounding(robot):
    space = space_of(robot)
    board, joints = opencat.described_board(space.family.body), opencat.JointMap(space.family.body)

    def table(point):
        cycle = space.family.cycle(space.gait(point))
        return opencat.behaviour(
            joints, board, cycle, 2, space.family.playback.frame_s, (0.8, 0.5)
        ).table

    start = space.point(space.start)
    for name, step in zip(space.names, 0.03 * np.eye(12), strict=True):
        assert table(start + step) != table(start) != table(start - step), name


def test_the_factory_trot_exports_as_petois_own_table(shared_data):
    with (shared_data / "petoi-gaits" / "trot.csv").open() as file:
        rows = list(csv.DictReader(file))
    body = load_body(BIBOARD)
    angles = [[float(row[f"{name}_deg"]) for name in body.joint_names] for row in rows]
    numbers = numbers_in(skill_file(body, Cycle(np.radians(angles), 0.576), "trot"))
    assert numbers == [48, 0, 0, 1, *(int(v) for row in rows for v in list(row.values())[1:])]


def test_an_exported_skill_walks_the_twin_at_its_period(wire, cycle):
    text = skill_file(wire.body, cycle, "quick {one}\n\x1b[31m")
    assert text.startswith("# quick _one____31m\n")
    wire.say(b"", 0.5)
    wire.say(protocol.upload([numbers_in(text)]).data, 4)
    hip = np.array([targets[0] for _, targets, _ in wire.played[-126:]])
    assert np.abs(np.fft.rfft(hip - hip.mean())).argmax() == 5  # cycles in 2.52 s
    assert wire.twin.position_m[0] > 0.25


def test_what_petoi_cannot_play_is_refused(cycle):
    with pytest.raises(InputError, match="--robot bittle"):
        skill_file(load_body("quad12"), cycle, "gait")
    with pytest.raises(InputError, match=r"at most 1\.5 s"):
        skill_file(load_body(BIBOARD), Cycle(cycle.angles_rad, 1.6), "gait")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("max_deg: 80", "max_deg: 90", "left_front_shoulder: .* -125 to 80"),
        ("channel: 9,", "channel: 9, direction: -1,", "right_front_shoulder: .*direction"),
        ("channel: 9,", "channel: 3,", "channels 8 to 15"),
    ],
)
def test_a_robot_file_at_odds_with_the_firmware_is_refused(tmp_path, old, new, message):
    (tmp_path / "robot.yaml").write_text(find_robot_file(BIBOARD).read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        opencat.JointMap(load_body(tmp_path / "robot.yaml"))


def test_both_robot_files_describe_one_body():
    first, second = load_body(BIBOARD), load_body(NYBOARD)
    assert (first.legs, first.torso, first.servo) == (second.legs, second.torso, second.servo)
