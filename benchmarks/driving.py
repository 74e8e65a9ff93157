"""How well gait sets drive, in MuJoCo: `python -m benchmarks.driving` (about 18 CPU-minutes).

Each robot is tuned once in each world, and one set is designed from that gait. Each seed is
another individual robot, which measures the set in its own 20 walks and then drives it.
"""

import math
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np

import robotrl
from robotrl.bench.journal.run import Run
from robotrl.bench.journal.specs import GaitSetSpec
from robotrl.bench.journal.storage import Journal
from robotrl.bench.operator import Operator
from robotrl.bench.session import Session
from robotrl.bench.set_survey import SetSurvey, measured_set
from robotrl.driving.command import DriveState, open_drive
from robotrl.driving.control.script import Row, Script
from robotrl.driving.gaitset.command import TRIES, WALKS, spec_of
from robotrl.driving.gaitset.twins import design
from robotrl.gait.gait import Gait
from robotrl.gait.gait_set import Command, GaitSet
from robotrl.gait.named import NamedGait
from robotrl.runs.bench import BenchSetup, header, open_bench
from robotrl.runs.options import describe_bench
from robotrl.twin.world import load_world

ROBOTS, WORLDS = ("quad12", "hexapod", "spotmicro"), ("lab", "worn")
# Shares of the set's top speed and turn, each held for six seconds, one straight after another.
HELD = (
    (0.2, 0), (0.9, 0), (-0.9, 0), (0.5, 0), (0, 0.7), (0.5, -0.3), (-0.5, 0), (0, -0.3),
    (0.7, 0.2), (-0.6, 0.25), (0, -0.7), (0.35, 0.35),
)  # fmt: skip


def measured(setup: BenchSetup, gait: NamedGait, spec: GaitSetSpec) -> GaitSet:
    with open_bench(setup, Operator()) as bench:
        journal = Journal(Run(header(bench, spec, gait, WALKS)))
        Session(bench, journal).execute(SetSurvey())
    return measured_set(journal.run)


@contextmanager
def far_from_the_wall(setup: BenchSetup, gait_set: GaitSet) -> Iterator[DriveState]:
    with open_drive(setup, gait_set, Operator()) as drive_state:
        drive_state.drive.guard.robot.start_line = (-1000.0, 0.0, 0.0)
        yield drive_state


def played(drive_state: DriveState, rows: list[tuple[float, Command]], luck: int) -> DriveState:
    drive_state.drive.guard.robot.begin_trial(
        WALKS + luck, WALKS
    )  # the battery is as the walks left it
    with drive_state.to_its_end():
        drive_state.play(Script(Path(), [Row(0, *row) for row in rows]))
    return drive_state


def held_errors(setup: BenchSetup, gait_set: GaitSet) -> tuple[list[float], list[float]]:
    """Each speed's and each turn's error, as a share of its command. A fall misses them all."""
    commands = [gait_set.at_shares(*shares) for shares in HELD]
    with far_from_the_wall(setup, gait_set) as drive_state:
        segments = played(drive_state, [(6.0, command) for command in commands], 1).segments
    done = [(each.forward_m_s or 0, each.turn_rad_s or 0) for each in segments]
    done += [(0, 0)] * (len(commands) - len(done))
    speeds, turns = (
        [
            got[part] / asked[part] - 1
            for asked, got in zip(commands, done, strict=True)
            if asked[part]
        ]
        for part in (0, 1)
    )
    return speeds, turns


def square_gap_m(setup: BenchSetup, gait_set: GaitSet) -> float:
    side, corner = gait_set.at_shares(0.7, 0), gait_set.at_shares(0, 0.6)
    rows = [(1 / side.forward_m_s, side), (math.pi / 2 / corner.turn_rad_s, corner)] * 4
    with far_from_the_wall(setup, gait_set) as drive_state:
        played(drive_state, rows, 2)
    return math.inf if drive_state.fall else math.dist(drive_state.odometry.pose[:2], (-1000, 0))


def survives(setup: BenchSetup, gait_set: GaitSet, minutes: float) -> bool:
    """Anything that a stick can ask, for 0.5 to 5 s at a time, with a stop now and then."""
    rng, rows = np.random.default_rng(setup.config.seed), []
    while sum(seconds for seconds, _ in rows) < 60 * minutes:
        shares = rng.uniform(-1.2, 1.2, 2).clip(-1, 1) * (rng.random(2) < (0.8, 0.6))
        rows.append((rng.uniform(0.5, 5), gait_set.at_shares(*shares)))
    with far_from_the_wall(setup, gait_set) as drive_state:
        return not (played(drive_state, rows, 3).fall or drive_state.fault)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--first-seed", type=int, default=100)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--robots", nargs="+", default=ROBOTS)
    parser.add_argument("--worlds", nargs="+", default=WORLDS)
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    cases = {}
    print("Robot | World | m/s, deg/s | Speeds met | Worst | Turns met | Worst | Square | No fall")
    # Each row adds a seed, so that a run that is cut short still tells.
    for seed, robot, world in product(seeds, options.robots, options.worlds):
        if (robot, world) not in cases:
            cases[robot, world] = Case(robot, world, seed)
        cases[robot, world].drive(seed, options.minutes)
        print(cases[robot, world].row(), flush=True)


class Case:
    """One robot in one world."""

    def __init__(self, robot: str, world: str, seed: int) -> None:
        tuned = robotrl.tune(robot, world, seed, engine="mujoco", check_pairs=0)
        self.gait, self.first = (
            NamedGait("", Gait(tuned.gait)),
            describe_bench(robot, world, engine="mujoco"),
        )
        designed = design(self.first, self.first.family, self.gait, load_world(world), TRIES)
        self.spec = spec_of(designed, Path())
        self.speeds, self.turns, self.gaps_m, self.survivals, self.ranges = [], [], [], [], []

    def drive(self, seed: int, minutes: float) -> None:
        setup = replace(self.first, config=self.first.config.model_copy(update={"seed": seed}))
        vars(setup)["forecast"] = self.first.forecast  # which remembers what it has checked
        gait_set = measured(setup, self.gait, self.spec)
        speeds, turns = held_errors(setup, gait_set)
        self.speeds += speeds
        self.turns += turns
        self.gaps_m.append(square_gap_m(setup, gait_set))
        self.survivals.append(survives(setup, gait_set, minutes))
        self.ranges.append((*gait_set.forward_limits_m_s, math.degrees(gait_set.top.turn_rad_s)))

    def row(self) -> str:
        cells = [self.first.family.body.name, self.first.config.world["name"]]
        cells.append("{:+.2f} to {:+.2f}, {:.0f}".format(*np.median(self.ranges, axis=0)))
        for errors in (self.speeds, self.turns):
            cells.append(f"{(np.abs(errors) <= 0.2).sum()} of {len(errors)}")
            cells.append(f"{max(errors, key=abs):+.0%}")
        cells.append(f"median {np.median(self.gaps_m):.2f} m, worst {max(self.gaps_m):.2f} m")
        cells.append(f"{sum(self.survivals)} of {len(self.survivals)}")
        return " | ".join(cells)


if __name__ == "__main__":
    main()
