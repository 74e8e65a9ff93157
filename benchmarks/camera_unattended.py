"""Unattended trials in the twin's 1.5 x 1 m arena, seen only through rendered frames.

python -m benchmarks.camera_unattended [--trials N] [--seed N] [--only NAME]
"""

import argparse
import itertools
import math
import time
from collections import Counter
from contextlib import contextmanager
from dataclasses import dataclass
from unittest.mock import patch

import numpy as np
from scipy.spatial.transform import Rotation

import robotrl
from robotrl.bench.measure.camera.arena import Arena
from robotrl.bench.measure.camera.track import Sighting
from robotrl.body.description import load_body
from robotrl.twin.camera import practice_setup
from robotrl.twin.simulation import Twin


@dataclass
class Truth:
    least_clearance_m: float = math.inf  # from any foot or corner of the torso to an edge
    carried: int = 0
    moving_s: float = 0.0


@contextmanager
def refereed(robot):
    """Watches every tick of the twin's ground truth, which the product cannot see."""
    body = load_body(robot)
    arena = Arena.for_robot(practice_setup(body), body)
    torso = [body.torso.length_m, body.torso.width_m, body.torso.height_m]
    corners = np.array(list(itertools.product((-0.5, 0.5), repeat=3))) * torso
    truth, step, place = Truth(), Twin.step, Twin.place

    def watched_step(twin, targets_rad):
        began_s = twin.time_s
        step(twin, targets_rad)
        truth.moving_s += twin.time_s - began_s
        x_m, y_m = twin.position_m[0] + arena.start_x_m, twin.position_m[1]
        if arena.clearance_m(Sighting(0, x_m, y_m, 0)) - 0.05 > truth.least_clearance_m:
            return  # too far from an edge to be worth the kinematics
        turn = Rotation.from_euler("xyz", [twin.roll_rad, twin.pitch_rad, twin.heading_rad])
        parts = np.vstack([corners, twin.kinematics.feet(twin.true_angles_rad)])
        x, y, _ = (turn.apply(parts - body.torso.centre_of_mass_m) + np.array([x_m, y_m, 0])).T
        gaps_m = np.r_[x, arena.length_m - x, arena.width_m / 2 - abs(y)]
        truth.least_clearance_m = min(truth.least_clearance_m, gaps_m.min())

    def watched_place(twin, pose, *where):
        if where and math.dist(where, (*twin.position_m[:2], twin.heading_rad)) > 1e-9:
            truth.carried += 1
        place(twin, pose, *where)

    with patch.object(Twin, "step", watched_step), patch.object(Twin, "place", watched_place):
        yield truth


def tuned(robot, world, seed, count):
    run = robotrl.tune(robot, world, seed, trials=count, measure="camera")
    print("  {:.3f} to {:.3f} m/s".format(*run.check.speeds_m_s))
    return run.trials


def at_random(robot, world, seed, count):
    """Gaits from anywhere within the bounds, which veer and reverse far more than a search's."""
    random, trials = np.random.default_rng(seed), []
    with robotrl.connect(robot, world, seed, measure="camera") as bench:
        while len(trials) < count:
            gait = {p.name: random.uniform(p.low, p.high) for p in bench.parameters}
            try:
                trials += [bench.trial(gait)] if bench.walkable(gait) else []
            except robotrl.RobotError as call:
                print(f"  called for help: {call}")
    return trials


CASES = {
    "tune-lab": (tuned, "quad12", "lab"),
    "random-worn": (at_random, "quad12", "worn"),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1000)
    parser.add_argument("--only", choices=CASES)
    options = parser.parse_args()
    for name in [options.only] if options.only else CASES:
        walk, robot, world = CASES[name]
        print(name, flush=True)
        began_s = time.process_time()
        with refereed(robot) as truth:
            trials = walk(robot, world, options.seed, options.trials)
        outcomes = Counter(trial.outcome for trial in trials)
        outcomes["void"] += trials[-1].number - len(trials)  # `connect` repeats these unseen
        print(
            f"  {dict(outcomes)}, carried {truth.carried} times\n"
            f"  nearest to an edge: {truth.least_clearance_m * 100:.1f} cm\n"
            f"  {truth.moving_s / trials[-1].number:.1f} s of motion a trial, homing included; "
            f"{time.process_time() - began_s:.0f} CPU s"
        )
        for reason in {trial.reason for trial in trials if trial.outcome == "void"}:
            print(f"  void: {reason}")


if __name__ == "__main__":
    main()
