import numpy as np

from robotrl.bench.journal.specs import TuneSpec
from robotrl.bench.scoring import Scorer
from tests.support import space_of


def test_breaking_a_limit_costs_ever_more_but_never_without_bound():
    space = space_of("quad12")
    scorer = Scorer(TuneSpec(method="pooled", objective="steadiness"), space, space.start)
    speeds_m_s = np.array([1.2, 0.9, 0.5, 0.0]) * scorer.limits[0].bound
    scores = scorer.score({"sway_deg": 2.0, "long_walk_m_s": speeds_m_s})
    assert scores[0] == -2 and (np.diff(scores) < 0).all()
    assert scores[-1] > -6
