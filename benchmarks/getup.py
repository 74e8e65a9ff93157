"""How often a robot gets up: from pushes in each engine, and from the falls of its own gaits.

python -m benchmarks.getup [--robot NAME] [--seed N] [--episodes N] [--falls N] [--gait-falls N]
"""

import argparse
import tempfile
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np

from robotrl.bench.operator import Operator
from robotrl.driving.getup.command import getup
from robotrl.driving.getup.trying import try_on_each, try_policy
from robotrl.driving.getup.twins import Fallen, fallen_twins
from robotrl.gait.family import GaitFamily, Unwalkable
from robotrl.gait.gait import Gait
from robotrl.twin.engines import installed_engines, quickest_engine
from robotrl.twin.falls import tumble
from robotrl.twin.quick_walk import quick_walk
from robotrl.twin.randomise import plausible_worlds, robot_seed
from robotrl.twin.simulation import Twin

GAITS_PER_TWIN = 40


def wild_cycles(family, rng):
    """Gaits that the guard's quick check passes, with most parameters at a bound."""
    while True:
        gait = {
            each.name: rng.choice([each.low, each.high, rng.uniform(each.low, each.high)])
            for each in family.parameters
        }
        try:
            yield family.cycle(Gait(gait))
        except Unwalkable:
            continue


def gait_falls(learnt, count, rng):
    """Walks wild gaits in each twin until one fells it."""
    cycles = wild_cycles(GaitFamily(learnt.body), rng)
    for world in plausible_worlds(learnt.body, count, rng):
        with closing(Twin(learnt.body, world, robot_seed(rng), engine=learnt.engine)) as twin:
            if any(quick_walk(twin, next(cycles), 1.0).fell for _ in range(GAITS_PER_TWIN)):
                yield try_policy(learnt.policy, Fallen("gait", tumble(twin), twin))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--robot", default="quad12")
    parser.add_argument("--seed", type=int, default=202)
    parser.add_argument("--episodes", type=int, default=800)
    parser.add_argument("--falls", type=int, default=50)
    parser.add_argument("--gait-falls", type=int, default=0, help="twins that walk wild gaits")
    parser.add_argument("--one-engine", action="store_true")
    parser.add_argument("--out", type=Path, help="keeps the policy and its plots")
    asked, quickest = parser.parse_args(), quickest_engine()
    with tempfile.TemporaryDirectory() as folder:
        out = asked.out or Path(folder, "up.yaml")
        counts = asked.episodes, asked.falls, asked.seed
        learnt = getup(asked.robot, out, Operator(), *counts, engine=quickest)
    print(*learnt.lines(), f"{time.process_time():.0f} s of CPU.\n", sep="\n", flush=True)
    rng = np.random.default_rng([asked.seed, 1])
    for engine in () if asked.one_engine else set(installed_engines()) - {quickest}:
        outcomes = try_on_each(learnt.policy, fallen_twins(learnt.body, asked.falls, rng, engine))
        print(*replace(learnt, outcomes=outcomes, engine=engine).lines(), sep="\n", flush=True)
    if asked.gait_falls:
        felled = replace(learnt, outcomes=list(gait_falls(learnt, asked.gait_falls, rng)))
        print("\nFelled by a gait:")
        for position, tally in felled.summary()["by_position"].items():
            print(f"{position:<16}{tally['stood']}/{tally['falls']}")


if __name__ == "__main__":
    main()
