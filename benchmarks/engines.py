"""Each engine as the other's witness, and the guard's promise on heat.

python -m benchmarks.engines [start] [agreement] [transfer] [--robots NAME ...] [--seeds FIRST LAST]
"""

from argparse import ArgumentParser
from contextlib import suppress
from itertools import product
from statistics import fmean

import numpy as np

import robotrl
from robotrl.bench.operator import Operator
from robotrl.body.description import load_body
from robotrl.files.text import shipped_folder
from robotrl.gait.family import Unwalkable
from robotrl.gait.gait import Gait
from robotrl.gait.named import NamedGait
from robotrl.gait.space import SearchSpace
from robotrl.runs.bench import open_bench
from robotrl.runs.options import describe_bench
from robotrl.twin.engines import ENGINES
from robotrl.twin.randomise import servo_scales
from robotrl.twin.world import load_world

GAITS = 30


def walks(robot, gaits, engine, world="lab", seed=0):
    with open_bench(describe_bench(robot, world, seed=seed, engine=engine), Operator()) as bench:
        trials = []
        for number, gait in enumerate(gaits):
            bench.guard.robot.begin_trial(1000 + number, 0)
            trials.append(bench.attempt(bench.plan_walk(NamedGait("gait", Gait(gait)), 0.0))[0])
        return trials


def start(robot, _seeds):
    """The starting gait's share of its nominal speed, at the corners of the servos' doubt."""
    body, family, shares = load_body(robot), describe_bench(robot).family, []
    gait, nominal_m_s = family.start, family.nominal_speed_m_s(family.start)
    for softness, friction, engine in product((0, 1), (0.4, 0.9), ENGINES):
        strong = ("servo_torque_scale", "servo_speed_scale")
        scales = servo_scales(body, lambda key, s=softness, k=strong: 1 - s if key in k else s)
        world = load_world("ideal").model_copy(update=scales | {"friction": friction})
        shares.append(walks(robot, [gait], engine, world)[0].speed_m_s / nominal_m_s)
    print(f"{robot}: the start makes {min(shares):.2f} to {max(shares):.2f} of its nominal speed")


def agreement(robot, seeds):
    """Random gaits that the guard passes, in both engines."""
    rng, gaits = np.random.default_rng(seeds[0]), []
    with open_bench(describe_bench(robot), Operator()) as bench:
        space = SearchSpace(bench.family)
        while len(gaits) < GAITS:
            with suppress(Unwalkable):
                bench.plan_walk(
                    NamedGait("gait", gait := space.gait(rng.random(len(space.names)))), 0.0
                )
                gaits.append(gait)
    trials = [walks(robot, gaits, engine, seed=seeds[0]) for engine in ENGINES]
    speeds_m_s = np.array([[trial.speed_m_s for trial in each] for each in trials])
    error = np.median(np.abs(speeds_m_s[0] - speeds_m_s[1])) / np.abs(speeds_m_s).mean()
    trials.append(walks(robot, gaits, "mujoco", "worn", seeds[0]))
    heat = max(trial.servo_heat or 0 for each in trials for trial in each if not trial.fell)
    print(f"{robot}: speeds differ by a median {error:.1%} of the mean; hottest servo {heat:.2f}")


def transfer(robot, seeds):
    """Default dry runs, in each engine by turns, and their gaits in the other."""
    kept, speeds_m_s, heats, counts = [], [], [], []
    for seed in seeds:
        engines = np.roll(list(ENGINES), seed).tolist()
        tuned = robotrl.tune(robot, seed=seed, engine=engines[0])
        own, other = (walks(robot, [tuned.gait] * 3, engine, seed=seed) for engine in engines)
        speeds_m_s.append(fmean(trial.long_walk_m_s for trial in own))
        kept.append(fmean(trial.long_walk_m_s for trial in other) / speeds_m_s[-1])
        heats += [trial.servo_heat or 0 for trial in own + other]
        counts.append(len(tuned.trials))
    print(
        f"{robot}: tuned to a median {np.median(speeds_m_s):.3f} m/s (worst {min(speeds_m_s):.3f}) "
        f"from {tuned.check.speeds_m_s[0]:.3f}, in {np.median(counts):.0f} walks; the other engine "
        f"keeps {np.median(kept):.0%}, and {np.round(sorted(kept)[:2], 2)} at worst; hottest servo "
        f"{max(heats):.2f}"
    )


def main():
    parts = {part.__name__: part for part in (start, agreement, transfer)}
    shipped = sorted(file.stem for file in shipped_folder("calibrations").glob("*.yaml"))
    parser = ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    parser.add_argument("--robots", nargs="+", default=shipped)
    parser.add_argument("--seeds", nargs=2, type=int, default=(5001, 5010))
    given = parser.parse_args()
    for part, robot in product(given.parts or parts, given.robots):
        parts[part](robot, range(given.seeds[0], given.seeds[1] + 1))


if __name__ == "__main__":
    main()
