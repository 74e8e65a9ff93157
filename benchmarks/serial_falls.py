"""How often the classic rules fall, and how hot the gaits are that they keep, over serial.

    python -m benchmarks.serial_falls [--trials 30] [--at-once 5] [--seed 1101]

Each run tunes a hobby-servo twin with hidden flaws, which is served on a pty in real time and
measured by tape. A kept gait's true heat is then measured in that twin.
"""

import argparse
import math
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

from robotrl.bench.handover import handover
from robotrl.bench.operator import Operator
from robotrl.hal.guard import MAX_TILT_RAD
from robotrl.runs.options import describe_bench
from robotrl.tuning.command import tune
from robotrl.tuning.options import TuneOptions
from robotrl.twin.quick_walk import quick_walk
from robotrl.twin.rig import Rig
from robotrl.twin.serve import make_device, serve_in_background
from robotrl.twin.simulation import Twin
from robotrl.twin.world import load_world

WORLDS = Path(__file__).with_name("learning") / "worlds"
CASES = [
    ("quad12", "worn"),
    ("quad12", WORLDS / "tethered.yaml"),
    ("bittle", WORLDS / "carpet.yaml"),
    ("hexapod", WORLDS / "sticky.yaml"),
    ("spotmicro", WORLDS / "workshop.yaml"),
    ("pidog", "worn"),
]


class TapeReader(Operator):
    """Answers with where the twin's last walk ended."""

    can_help = True  # so that a run outlasts a spell in which the machine is too busy

    def __init__(self):
        self.walks = []

    def ask(self, question):
        time.sleep(0.3)  # for the twin to go limp and report
        walk = self.walks[-1]
        turn_deg = math.degrees(walk.heading_rad)
        turn = f"{'left' if turn_deg > 0 else 'right'} {abs(turn_deg):.0f} deg"
        return "fell" if walk.tilt_rad > MAX_TILT_RAD else f"{100 * walk.distance_m:.1f} cm, {turn}"


def tune_over_serial(job, trials, seed):
    """Returns the run's walks, its falls, and the true heat of the gait that it keeps."""
    (robot, world), method = job
    reader, world = TapeReader(), load_world(world)
    with TemporaryDirectory() as folder:
        link = Path(folder, "link")
        setup = describe_bench(robot, port=str(link), runway_m=2.0, seed=seed, yes=True)
        twin = partial(Twin, setup.family.body, world, seed, engine="mujoco")
        with serve_in_background(make_device(Rig(twin(), reader.walks.append)), link):
            run = tune(setup, TuneOptions(method=method, trials=trials), None, reader)
    outcomes, handed = [trial.outcome for trial in run.trials], handover(run)
    walks, falls = outcomes.count("walked") + outcomes.count("fell"), outcomes.count("fell")
    heat = handed.gait and quick_walk(twin(), handed.gait.cycle(setup.family), 3).heats.max()
    print(
        f"{robot} in {world.name}, {method}: {falls} falls in {walks} walks,",
        f"{outcomes.count('void')} void, {outcomes.count('rejected')} refused.",
        handed.refusal or f"Tuned, {run.comparison.verdict}.",
        f"True heat {heat:.2f}." if heat else "",
        flush=True,
    )
    return walks, falls, heat or 0.0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=30)
    parser.add_argument("--at-once", type=int, default=5, help="runs, which mostly wait")
    parser.add_argument("--seed", type=int, default=1101)
    flags = parser.parse_args()
    one_run = partial(tune_over_serial, trials=flags.trials, seed=flags.seed)
    with ProcessPoolExecutor(flags.at_once) as pool:
        rows = pool.map(one_run, product(CASES, ("lecture", "kohl-stone")))
        walks, falls, heats = zip(*rows, strict=True)
    print(f"{sum(falls)} falls in {sum(walks)} walks ({sum(falls) / sum(walks):.1%})")
    print(f"hottest kept gait: {max(heats):.2f} of what a servo can sustain")


if __name__ == "__main__":
    main()
