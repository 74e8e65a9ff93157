"""The Python API under scripts that misuse it."""

from concurrent.futures import ThreadPoolExecutor
from threading import Event

import numpy as np
import pytest

import robotrl
from robotrl.twin.robot import TwinRobot
from tests.support import space_of

SPACE = space_of("quad12")


def test_a_closed_bench_stays_still(monkeypatch):
    with robotrl.connect() as bench:
        monkeypatch.setattr(TwinRobot, "read", lambda _: pytest.fail("it went to the robot"))
    with pytest.raises(robotrl.InputError, match="bench is closed"):
        bench.trial(SPACE.start)


def test_leaving_the_block_stops_the_walk_of_another_thread(monkeypatch):
    standing, stand = Event(), TwinRobot.stand
    monkeypatch.setattr(TwinRobot, "stand", lambda *given: (standing.set(), stand(*given)))
    with ThreadPoolExecutor() as threads, robotrl.connect(walk_s=30) as bench:
        walk = threads.submit(bench.trial, SPACE.start)
        assert standing.wait(60)
    assert "bench is closed" in str(walk.exception())


def test_threads_take_turns():
    gaits = [SPACE.start | {"stride_m": stride_m} for stride_m in (0.02, 0.035, 0.05)]
    with robotrl.connect(world="ideal", walk_s=1) as bench, ThreadPoolExecutor(3) as threads:
        together = list(threads.map(bench.trial, gaits))
        alone = [bench.trial(gait).speed_m_s for gait in gaits]
    assert [trial.gait for trial in together] == gaits
    assert [trial.speed_m_s for trial in together] == pytest.approx(alone, rel=0.02)


@pytest.mark.parametrize("number", [np.float32, np.array])
@pytest.mark.parametrize("end", ["low", "high"])
def test_numpy_scalars_on_a_bound_are_within_it(number, end):
    bounds = {parameter.name: getattr(parameter, end) for parameter in SPACE.parameters}
    with robotrl.connect(walk_s=1) as bench:
        gait = bench.trial({name: number(bound) for name, bound in bounds.items()}).gait
    assert gait == pytest.approx(bounds)
    assert gait == SPACE.clipped(gait)


def test_keywords_may_be_numpy_scalars():
    with robotrl.connect(seed=np.int64(3), walk_s=np.array(1.0)) as bench:
        assert bench.trial(SPACE.start).speed_m_s > 0


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        ({"seed": None}, "seed: None will not do. Give a whole number"),
        ({"trials": 3.7}, "trials: 3.7"),
        ({"walk_s": "2"}, "walk_s: '2' will not do. Give a number"),
        ({"yes": "no"}, "True or False"),
        ({"method": None}, "method"),
        ({"robot": 12}, "robot: 12"),
        ({"start": [0.5] * 12}, "gait as a dict"),
        ({"runway": 2}, "runway: unknown keyword. Did you mean 'runway_m'"),
        ({"trails": 2}, "Did you mean 'trials'"),
        ({"out": "x" * 400}, "too long"),
        ({"start": "x" * 400}, "too long"),
        ({"out": "a\0b"}, "Give a path"),
    ],
)
def test_a_bad_keyword_is_an_input_error(keywords, words):
    with pytest.raises(robotrl.InputError, match=words):
        robotrl.tune(**keywords)


def test_connect_and_resume_check_their_keywords_too():
    with pytest.raises(robotrl.InputError, match="mean 'port'"), robotrl.connect(prot="COM3"):
        pass
    with pytest.raises(robotrl.InputError, match="mean 'trials'"):
        robotrl.resume("run", trial=3)
    with pytest.raises(robotrl.InputError, match="run: None"):
        robotrl.resume(None)
