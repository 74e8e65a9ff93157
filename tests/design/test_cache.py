import json
import sys

import pytest

from robotrl.bench.journal.records import Trial
from robotrl.bench.objectives import OwnObjective
from robotrl.gait.gait import Gait
from robotrl.gait.space import SearchSpace
from robotrl.runs.options import describe_bench
from robotrl.tuning.design.cache import DesignCache
from robotrl.tuning.design.review import Reviewed
from robotrl.user_code import UserCode

HOT = Trial(outcome="walked", speed_m_s=0.2, servo_heat=9)
CLIMB = Reviewed(
    gait=Gait(), score=1, merit=0.2, value=1, strain=1, excess=0, fall_share=0, broken=[]
)
SCORE = """
import os
def score(walk):
    from parts.deep import weight
    return weight.W, open("weights.txt").read(), os.environ.get("MY_WEIGHT")
"""


@pytest.fixture
def cache_for(tmp_path, monkeypatch):
    monkeypatch.setattr("robotrl.files.cache.user_cache_path", lambda *_, **__: tmp_path)
    space = SearchSpace(describe_bench("bittle").family)
    return lambda own=None: DesignCache(space, "", own and OwnObjective(UserCode.of("", own)))


def test_an_objective_that_closes_over_another_value_designs_again(cache_for):
    def penalising(heat):
        return lambda walk: walk["speed_m_s"] - (walk["servo_heat"] > heat)

    cache = cache_for(penalising(10))
    cache.own_score(HOT)
    cache.add([CLIMB])
    assert cache_for(penalising(10)).stages == [[CLIMB]]
    assert cache_for(penalising(8)).stages == []


def test_a_damaged_design_is_made_again(cache_for, tmp_path):
    cache_for().add([CLIMB])
    [path] = tmp_path.iterdir()
    whole = path.read_text()
    assert cache_for().stages == [[CLIMB]]
    emptied = json.dumps(json.loads(whole) | {"designs": []})
    for text in (
        '{"stages":1}',
        "",
        "[]",
        "[" * 9999,
        whole[:-9],
        whole.replace("0.2", "9"),
        emptied,
    ):
        path.write_text(text)
        assert (cache_for().stages, cache_for().designs) == ([], None)


def test_code_is_known_by_all_that_it_imports_and_names(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "parts/deep").mkdir(parents=True)
    files = {
        "mine.py": "from scoring_rules import score",
        "scoring_rules.py": SCORE,
        "parts/deep/weight.py": "from ..base import W",
        "parts/base.py": "W = 1",
        "weights.txt": "1",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    code = UserCode.of("--objective", f"{tmp_path / 'mine.py'}:score")
    digests = [code.sources().digest]
    (tmp_path / "unrelated.py").write_text("A = 1")
    assert code.sources().digest == digests[0]
    for name, text in files.items():
        (tmp_path / name).write_text(f"{text}\n2")
        digests.append(code.sources().digest)
    monkeypatch.setenv("MY_WEIGHT", "2")
    assert len({*digests, code.sources().digest}) == len(files) + 2
