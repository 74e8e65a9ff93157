"""CPU time for the pooled method to choose a trial, however long the run has been.

python -m benchmarks.learning.timing
"""

import time
from dataclasses import replace
from itertools import cycle, islice
from statistics import median

import numpy as np

from robotrl.bench.journal.specs import TuneSpec
from robotrl.bench.operator import Operator
from robotrl.bench.problem import problem_of
from robotrl.bench.scoring import Scorer
from robotrl.bench.screen import Screen
from robotrl.gait.named import NamedGait
from robotrl.gait.space import SearchSpace
from robotrl.learn.pooled import Pooled
from robotrl.runs.bench import open_bench
from robotrl.runs.options import describe_bench

WALKED, TIMED = 300, 18
HISTORIES = (300, 3000, 10_000)


def search(bench, scorer, method, trials):
    """How long each of these trials took to choose."""
    times_s = []
    for _ in range(trials):
        begun_s = time.process_time()
        proposal = method.ask()
        times_s.append(time.process_time() - begun_s)
        gait = scorer.space.gait(proposal.point)
        bench.guard.robot.begin_trial(len(method.searches), 0)
        result, _ = bench.attempt(bench.plan_walk(NamedGait("timed", gait), 0.0))
        trial = result.model_copy(update={"gait": gait})
        method.tell(replace(scorer.observation(trial), proposal=proposal))
    return times_s


def main():
    # Bittle, since its fastest gaits lie on its servos' limit, which is the slowest case.
    setup = describe_bench("bittle")
    rng = np.random.default_rng(0)
    with open_bench(setup, Operator()) as bench:
        space = SearchSpace(bench.family)
        scorer = Scorer(TuneSpec(method="pooled"), space, space.start)
        start = NamedGait("start", space.start)
        screen = Screen(bench, space, start)
        problem = replace(problem_of(bench, scorer, start, screen), trials=100_000)
        walked = Pooled(problem)
        search(bench, scorer, walked, WALKED)
        for history in HISTORIES:
            method = Pooled(problem)
            # Longer histories are padded with jittered copies of the walked trials.
            for seen in islice(cycle(walked.searches), history - WALKED):
                point = (seen.point + rng.normal(0, 0.005, len(seen.point))).clip(0, 1)
                method.tell(replace(seen, point=point))
            for seen in walked.searches:
                method.tell(seen)
            times_s = search(bench, scorer, method, TIMED)
            print(f"{history} trials: median {median(times_s):.3f} s, most {max(times_s):.3f} s")
        best_m_s = [max(seen.score for seen in walked.searches[:n]) for n in (120, WALKED)]
        print("fastest walk by 120 and by 300 trials, m/s:", best_m_s)


if __name__ == "__main__":
    main()
