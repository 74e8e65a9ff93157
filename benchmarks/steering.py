"""Heading drift and speed with a learnt reflex, a tuned proportional controller, and neither.

python -m benchmarks.steering [--robot NAME] [--gait GAIT] [--robots N] [--seed N]
"""

import argparse
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from robotrl.bench.operator import Operator
from robotrl.body.description import load_body
from robotrl.driving.steer.command import steer
from robotrl.driving.steer.twins import correction_m_per_rad, twin_bench
from robotrl.gait.family import GaitFamily
from robotrl.gait.file import gait_text
from robotrl.gait.reflex import Reflex
from robotrl.runs.gaits import GaitSource
from robotrl.runs.options import describe_bench
from robotrl.twin.world import load_world

WORN = load_world("worn")
CASES = {  # the world, and seconds between the ramps
    "worn": (WORN, 3),
    "weak leg": (WORN.model_copy(update={"weak_leg_scale": 0.6}), 3),
    "5 deg slope": (WORN.model_copy(update={"side_slope_deg": 5}), 3),
    "worn, 13 s": (WORN, 13),
}
LOOP_GAINS = (0.3, 0.5, 0.75, 1.0, 1.3, 1.7)  # the share of the error to turn away in one step
TUNING_SEEDS = range(100, 105)
FIRST_FRESH_SEED = 1000


def measure(family, gaits, case, seeds):
    """Drift in degrees, speed and falls, each shaped (robots, gaits). All share their luck."""
    world, walk_s = case
    results = []
    for seed in seeds:
        with twin_bench(describe_bench(family.body, world, seed=seed, walk_s=walk_s)) as bench:
            for gait in gaits:
                bench.guard.robot.begin_trial(1, 0)
                walked, _ = bench.attempt(bench.plan_walk(gait, 0), bench.controller(gait))
                drift_deg = abs(np.degrees(walked.heading_drift_rad))
                results.append((drift_deg, walked.speed_m_s, walked.fell))
    return np.array(results).T.reshape(3, len(seeds), len(gaits))


def proportional(family, plain):
    """The gain with the least drift over the same kinds of world, on other robots."""
    with twin_bench(describe_bench(family.body, WORN)) as bench:
        scale = correction_m_per_rad(bench, plain)
    tried = [replace(plain, reflex=Reflex(heading_m_per_rad=-gain * scale)) for gain in LOOP_GAINS]
    costs = 0
    for name in ("worn", "weak leg", "5 deg slope"):
        drifts, _, falls = measure(family, tried, CASES[name], TUNING_SEEDS)
        costs += np.where(falls, 45, drifts).mean(axis=0) / 3
    print("Drift by loop gain:", dict(zip(LOOP_GAINS, costs.round(2).tolist(), strict=True)))
    return tried[costs.argmin()]


def learnt(family, plain, seed):
    with tempfile.TemporaryDirectory() as name:
        given, out = Path(name, "given.yaml"), Path(name, "out.yaml")
        given.write_text(gait_text(plain, family.body.name, ""))
        setup = describe_bench(family.body, WORN, seed=seed)
        began_s = time.process_time()
        run = steer(setup, given, out, Path(name, "run"), Operator())
        print(f"Trained in {time.process_time() - began_s:.0f} CPU seconds: {run.reflex}")
        return run.compared_gaits[1]  # the file holds no reflex unless the check proved it


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--robot", default="quad12")
    parser.add_argument("--gait", default="start")
    parser.add_argument("--robots", type=int, default=30, help="for each case; half for 13 s")
    parser.add_argument("--seed", type=int, default=0, help="of the training")
    options = parser.parse_args()
    family = GaitFamily(load_body(options.robot))
    plain = replace(GaitSource(options.gait).load(family), reflex=None)
    gaits = [plain, learnt(family, plain, options.seed), proportional(family, plain)]
    print("case: no reflex | REINFORCE | proportional, as drift (cut), speed (change), falls")
    for name, case in CASES.items():
        count = options.robots // (2 if case[1] > 3 else 1)
        seeds = range(FIRST_FRESH_SEED, FIRST_FRESH_SEED + count)
        drifts, speeds, falls = measure(family, gaits, case, seeds)
        # A fall cuts the drift short, so only robots that always stood count for it.
        drift, speed = drifts[~falls.any(axis=1)].mean(axis=0), speeds.mean(axis=0)
        cells = (
            f"{drift[i]:.1f} deg ({1 - drift[i] / drift[0]:.0%}), "
            f"{speed[i]:.3f} m/s ({speed[i] / speed[0] - 1:+.1%}), {falls[:, i].sum():.0f}"
            for i in range(len(gaits))
        )
        print(f"{name}: {' | '.join(cells)}", flush=True)


if __name__ == "__main__":
    main()
