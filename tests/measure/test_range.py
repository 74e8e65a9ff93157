import math

import numpy as np
import pytest

import robotrl
from robotrl.bench.measure.range import RangeSensor
from robotrl.bench.operator import Operator
from robotrl.errors import NeedsHands, VoidTrial
from robotrl.hal.robot import Progress, Stage, Telemetry, Walk
from robotrl.runs.bench import open_bench
from robotrl.runs.options import describe_bench
from robotrl.twin.world import load_world
from tests.support import BRISK, space_of

SPACE = space_of("quad12")
LEVEL = SPACE.family.level_start
FAST = SPACE.start | BRISK


def trial(gait, changes, measure, walk_s=3):
    world = load_world("ideal").model_copy(update=changes)
    with robotrl.connect(world=world, measure=measure, walk_s=walk_s) as bench:
        return bench.trial(gait)


@pytest.mark.parametrize(
    "gait", [SPACE.start, FAST, SPACE.start | {"stride_m": 0.046, "skew": 0.1}]
)
def test_speed_survives_noise_strays_and_a_turning_robot(gait):
    noisy = {"range_sd_m": 0.006, "range_dropout": 0.15}
    expected = trial(gait, {}, "twin").speed_m_s
    least = 0.55 if gait["skew"] else 0.94  # what the slant leaves in doubt is not counted
    assert least < trial(gait, noisy, "range").speed_m_s / expected < 1.06


def test_a_single_cycle_is_not_misread_by_the_bodys_surge():
    speeds, straight = {}, load_world("ideal").model_copy(update={"range_sd_m": 0.003})
    for measure, walk_s, walks in (("range", 1, 6), ("twin", 8, 1)):
        with robotrl.connect(world=straight, measure=measure, walk_s=walk_s) as bench:
            speeds[measure] = np.mean([bench.trial(SPACE.start).speed_m_s for _ in range(walks)])
    assert 0.93 < speeds["range"] / speeds["twin"] < 1.03


def test_a_walk_stops_before_the_wall_and_is_scored_on_the_time_it_had():
    cut, whole = trial(FAST, {"wall_m": 0.55}, "range"), trial(FAST, {}, "range")
    assert cut.speed_m_s * cut.stride_time_s < 0.42 < whole.speed_m_s * whole.stride_time_s
    assert cut.speed_m_s == pytest.approx(whole.speed_m_s, rel=0.1)


def test_a_gait_that_turns_away_from_the_wall_is_scored_not_voided():
    turned = trial(FAST | {"skew": 0.15}, {}, "range", walk_s=8)
    assert turned.number == 1 and turned.stride_time_s < 5
    assert turned.speed_m_s > 0.05


def walk_with(sensor, range_m):
    walk = Walk(SPACE.family.cycle(SPACE.start), 5)
    sensor.start(Telemetry(0, heading_rad=0))
    for time_s in np.arange(1, 100) * 0.02:
        telemetry = Telemetry(time_s, heading_rad=0, range_m=range_m(time_s))
        sensor.observe(Progress(telemetry, Stage.STEADY, time_s, time_s), walk)
    return walk


def test_a_lost_echo_stops_the_walk_within_a_third_of_a_second():
    asked_s = []

    def range_m(time_s):
        asked_s.append(time_s)
        return 2.0 if time_s < 1.01 else math.nan

    with pytest.raises(VoidTrial, match="no echo"):
        walk_with(RangeSensor(), range_m)
    assert asked_s[-1] == pytest.approx(1.31, abs=0.015)


def test_a_gait_that_goes_backwards_is_stopped():
    assert walk_with(RangeSensor(), lambda time_s: 2.0 + 0.1 * time_s).stopping
    assert not walk_with(RangeSensor(), lambda time_s: 2.0 - 0.1 * time_s).stopping


def test_a_robot_that_was_not_carried_back_does_not_walk_on():
    sensor = RangeSensor()
    walk_with(sensor, lambda _: 2.0)
    with pytest.raises(NeedsHands, match="back on the start line"):
        walk_with(sensor, lambda _: 1.6)


@pytest.mark.parametrize("askew_deg", [-20, -10, 10, 20])
def test_no_heading_at_the_start_passes_for_progress(askew_deg):
    with open_bench(describe_bench(measure="range", seed=1), Operator()) as bench:
        bench.guard.robot.start_line = (0.0, 0.0, math.radians(askew_deg))
        towards_the_wall = SPACE.family.cycle(LEVEL, 0, -math.copysign(0.3, askew_deg))
        spun, _ = bench.attempt(Walk(towards_the_wall, 3))
        straight, _ = bench.attempt(Walk(SPACE.family.cycle(SPACE.start), 4))
        walked_m = bench.guard.robot.twin.position_m[0]
    assert abs(spun.heading_drift_rad) > math.radians(20) and spun.speed_m_s < 0.005
    assert 0.85 < straight.speed_m_s * straight.stride_time_s / walked_m < 1.05


def test_a_robot_with_no_heading_is_sent_to_the_tape():
    blind = SPACE.family.body.sensors.model_copy(update={"imu": False})
    with (
        pytest.raises(robotrl.InputError, match="--measure tape"),
        robotrl.connect(SPACE.family.body.model_copy(update={"sensors": blind}), measure="range"),
    ):
        pass
