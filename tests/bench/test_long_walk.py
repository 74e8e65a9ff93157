import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import robotrl
from robotrl.bench.journal.storage import Reader
from robotrl.bench.measure.turning import long_walk_speed_m_s, turn_per_cycle_rad
from robotrl.ui.wording import basis_sentences
from tests.support import BRISK, space_of

VEERING = space_of("quad12").start | BRISK | {"skew": 0.12}


@given(st.floats(-0.3, 0.3), st.floats(1, 6), st.floats(0, 1))
def test_the_bodys_yawing_is_not_taken_for_turning(turn_rad, span, phase):
    cycles = phase + np.linspace(0, span, round(50 * span))
    headings = turn_rad * cycles + 0.1 * np.sin(math.tau * cycles)
    assert turn_per_cycle_rad(list(cycles), list(headings)) == pytest.approx(turn_rad, abs=1e-3)


@given(st.floats(0.01, 0.35), st.sampled_from([-1, 1]), st.sampled_from([-0.4, 0.4]))
def test_an_arc_gives_its_long_walk(rate, side, speed_m_s):
    def end_m(time_s):
        turned, radius = side * rate * time_s, speed_m_s / (side * rate)
        return radius * math.sin(turned), radius * (1 - math.cos(turned))

    assert long_walk_speed_m_s(end_m(2)[0] / 2, side * rate, 2) == pytest.approx(end_m(8)[0] / 8)


def test_a_short_walk_foretells_what_a_veering_gait_does_on_a_long_one():
    with robotrl.connect(world="ideal", walk_s=2) as bench:
        short = bench.trial(VEERING)
    with robotrl.connect(world="ideal", walk_s=8) as bench:
        long = bench.trial(VEERING)
    assert long.speed_m_s < 0.8 * short.speed_m_s
    assert short.long_walk_m_s == pytest.approx(long.speed_m_s, abs=0.15 * short.speed_m_s)


@pytest.mark.slow
def test_a_gait_proven_on_a_short_runway_holds_on_a_long_walk(tmp_path, no_report):
    tuned = robotrl.tune(seed=2, runway_m=1.5, trials=12, check_pairs=3, out=tmp_path)
    with robotrl.connect(seed=2, walk_s=8) as bench:
        kept_m_s = np.mean([bench.trial(tuned.gait).speed_m_s for _ in range(2)])
    assert tuned.check.verdict == "faster"
    assert kept_m_s > 0.8 * tuned.check.speeds_m_s[1] > 0.08
    said = " ".join(basis_sentences(Reader(tmp_path).run))
    assert f"m in {tuned.check.walks_s[1]:.1f} s, and veered by" in said
