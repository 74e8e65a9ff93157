"""A gait as the twins design one: low, long in the stride, and lifted partly by its waveform."""

import re

import numpy as np
import pytest

from robotrl.bench.control.turning import TurningCycles
from robotrl.bench.operator import Operator
from robotrl.driving.command import load_gaits, open_drive
from robotrl.driving.export import standalone
from robotrl.gait.file import gait_text
from robotrl.gait.gait import Gait
from robotrl.gait.gait_set import Anchor, Command, GaitSet
from robotrl.gait.named import NamedGait
from robotrl.gait.nominal_speed import foot_motion
from robotrl.gait.set_file import gait_set_text, read_gait_set
from robotrl.gait.waveform import Waveform
from robotrl.runs.options import describe_bench
from tests.support import space_of

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("designed set")]

PARAMETERS = {
    "period_s": 0.72, "duty": 0.42, "stride_m": 0.08, "rear_phase": 0.556, "skew": 0.0,
    "front_lift_m": 0.015, "rear_lift_m": 0.022, "front_height_m": 0.069, "rear_height_m": 0.062,
    "front_offset_m": 0.0005, "rear_offset_m": -0.027, "lift_bias": 0.65,
}  # fmt: skip
WAVES_MM = [
    [[-5, -16, -16, 4, 7], [-1, -5, 16, 10, 6], [2, -4, 1, -1, 4]],
    [[0, 0, 5, -4, 0], [5, -12, 2, -13, -4], [6, 4, 2, -7, 9]],
]
DESIGNED = Gait(PARAMETERS, Waveform.of(np.array(WAVES_MM) / 1000, 0.0735))


@pytest.fixture(scope="module")
def grown(tmp_path_factory):
    """Its set, by way of a file."""
    setup, home = describe_bench(engine="mujoco"), tmp_path_factory.mktemp("designed")
    (gait := home / "gait.yaml").write_text(gait_text(NamedGait("", DESIGNED), "quad12", ""))
    gait_set = load_gaits(setup, gait, Operator())
    (path := home / "set.yaml").write_text(gait_set_text(gait_set, "quad12", ""))
    return setup, read_gait_set(path, setup.family)


def test_its_set_keeps_the_gait_whole_and_goes_every_way(grown):
    gait_set = grown[1]
    straight = [anchor for anchor in gait_set.anchors if not anchor.parameters.turn_share]
    assert straight[-1].parameters == DESIGNED.going(1.0)
    (back, top), (right, left) = gait_set.forward_limits_m_s, gait_set.turn_limits_rad_s()
    assert back < -0.03 and top > 0.28 and right < -0.4 < 0.4 < left


def test_it_is_driven_at_any_pace_and_then_stands_still(grown):
    setup, gait_set = grown
    with open_drive(setup, gait_set, Operator()) as state:
        drive, robot = state.drive, state.drive.guard.robot
        robot.start_line = (-100.0, 0.0, 0.0)  # far from the wall

        def places(command, seconds):
            ticks = drive.play(command, seconds)
            return np.array([robot.twin.position_m for _ in ticks])

        for speed_m_s in (0.06, 0.17, 0.28):
            places(Command(speed_m_s), 1.5)
            first, *_, last = places(Command(speed_m_s), 3)
            assert (last[0] - first[0]) / 3 == pytest.approx(speed_m_s, rel=0.25)
        places(Command(), 1.5)
        assert np.ptp(places(Command(), 2), axis=0).max() < 0.002 and not drive.is_walking


def test_a_stride_with_little_reach_to_spare_is_still_steered_both_ways():
    family = space_of("quad12").family
    turns = TurningCycles(family, DESIGNED)
    right, left = (foot_motion(family.kinematics, turns.cycle(way)).turn_rad_s for way in (-1, 1))
    assert turns.most_turn < 0.6 and min(abs(right), abs(left)) > 0.1


def test_a_hexapods_set_in_which_each_gait_has_its_own_waveform_fits_the_sketch():
    family, rng = space_of("hexapod").family, np.random.default_rng(0)

    def row(speed):
        waveform = Waveform.of(rng.normal(0, 0.002, (3, 3, 5)), family.start.stride_m)
        gaits = (family.start.shaped(waveform).going(speed).turned(turn) for turn in (-0.2, 0, 0.2))
        return [Anchor(speed, gait.turn_share, gait, family.cycle(gait)) for gait in gaits]

    gait_set = GaitSet(tuple(zip(*map(row, np.linspace(-0.5, 0.7, 7)), strict=True)))
    cycle = gait_set.cycle(0.7, 0)
    texts, error_deg = standalone.sketch_files(family.body, cycle, gait_set, lambda _: 0.5)
    assert int(re.search(r"kFrames = (\d+)", texts["robot.h"])[1]) < 48 and error_deg < 2.5
