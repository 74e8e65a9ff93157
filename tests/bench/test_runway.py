import pytest
from hypothesis import given
from hypothesis import strategies as st

import robotrl
from robotrl.bench.operator import Operator
from robotrl.bench.trial import steady_cycles
from robotrl.gait.family import Unwalkable
from robotrl.gait.named import NamedGait
from robotrl.runs.bench import open_bench
from robotrl.runs.options import describe_bench
from robotrl.runs.walk import walk
from tests.support import BRISK, space_of, table_text


@given(st.floats(0.25, 1.6), st.floats(0.2, 4), st.floats(0, 0.8), st.floats(0.02, 0.8))
def test_a_walk_fits_its_runway_or_is_refused(period_s, runway_m, fastest_m_s, pace_m_s):
    try:
        cycles = steady_cycles(period_s, 4, 1.3, runway_m, fastest_m_s, pace_m_s)
    except Unwalkable:
        assert max(fastest_m_s, pace_m_s) * 1.5 * (0.65 + 0.7 + period_s) > runway_m
        return
    assert cycles * period_s >= 0.7 - 1e-6
    assert 1.2 * pace_m_s * (0.65 + cycles * period_s) <= runway_m + 1e-9
    is_shortest = (cycles - 1) * period_s < 0.7
    assert (
        is_shortest
        or 1.5 * min(fastest_m_s, pace_m_s) * (1.3 + cycles * period_s) <= runway_m + 1e-9
    )


def test_a_fast_gait_gets_a_shorter_walk_and_one_too_fast_to_settle_gets_none():
    start = space_of("quad12").start
    with robotrl.connect(runway_m=0.9, walk_s=8) as bench:
        slow, quick = bench.trial(start), bench.trial(start | BRISK)
    with robotrl.connect(runway_m=0.38) as bench:
        too_fast = bench.trial(start | {"period_s": 0.5})
    assert quick.stride_time_s < slow.stride_time_s
    assert 1.2 * quick.speed_m_s * quick.stride_time_s < 0.9
    assert too_fast.rejected and "steady walk" in too_fast.reason


@pytest.mark.parametrize("runway_m", [0.45, 1.0])
def test_a_robot_that_outruns_its_feet_by_sagging_stays_on_its_runway(runway_m):
    family = space_of("quad12").family
    with open_bench(describe_bench(runway_m=runway_m, walk_s=20), Operator()) as bench:
        trial, _ = bench.attempt(bench.plan_walk(NamedGait("", family.start), 0))
        ahead_m = bench.guard.robot.twin.position_m[0]
    assert trial.speed_m_s > 1.25 * family.nominal_speed_m_s(family.start)
    assert runway_m / 3 < ahead_m < runway_m


def test_a_gait_that_just_fits_is_not_refused_after_a_faster_walk():
    assert [steady_cycles(0.37, 4, 1.3, 1.5, fastest, 0.89) for fastest in (0, 1.3)] == [2, 2]


def test_a_table_that_goes_backwards_has_only_the_room_behind(tmp_path):
    space, table = space_of("quad12"), tmp_path / "back.csv"
    level = space.family.level_start
    walked_s = []
    for gait, forward in ((space.start, 1), (level, -1)):
        table.write_text(table_text(space, space.family.cycle(gait, forward)))
        trial = walk(describe_bench(runway_m=0.8, walk_s=8), str(table), 1, Operator()).trials[0]
        assert trial.speed_m_s * forward > 0
        walked_s.append(trial.stride_time_s)
    assert walked_s[1] < 0.7 * walked_s[0]
