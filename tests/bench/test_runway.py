from hypothesis import given
from hypothesis import strategies as st

import robotrl
from robotrl.assembly.options import describe_bench
from robotrl.bench.operator import Operator
from robotrl.bench.runway import steady_cycles
from robotrl.gait.family import Unwalkable
from robotrl.workflows.walk import walk
from tests.support import space_of, table_text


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
    fast = start | {"period_s": 0.4, "stride_m": 0.07}
    with robotrl.connect(runway_m=0.9) as bench:
        slow, quick = bench.trial(start), bench.trial(fast)
        too_fast = bench.trial(fast | {"period_s": 0.3, "duty": 0.4})
    assert quick.stride_time_s < slow.stride_time_s / 1.5
    assert 1.5 * quick.speed_m_s * quick.stride_time_s < 0.9
    assert too_fast.rejected and "steady walk" in too_fast.reason


def test_a_gait_that_just_fits_is_not_refused_after_a_faster_walk():
    assert [steady_cycles(0.37, 4, 1.3, 1.5, fastest, 0.89) for fastest in (0, 1.3)] == [2, 2]


def test_a_table_that_goes_backwards_has_only_the_room_behind(tmp_path):
    space, table = space_of("quad12"), tmp_path / "back.csv"
    quick = space.start | {"period_s": 0.5, "stride_m": 0.06}
    walked_m = []
    for forward in (1, -1):
        table.write_text(table_text(space, space.family.cycle(quick, forward)))
        trial = walk(describe_bench(runway_m=1, walk_s=8), str(table), 1, Operator()).trials[0]
        walked_m.append(trial.speed_m_s * trial.stride_time_s)
    assert 0 < -walked_m[1] < 0.7 * walked_m[0] < 0.7
