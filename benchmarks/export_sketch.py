"""Exported sketches in simavr, walking the twin: a tuned gait's speed, and its gait set's square.

python -m benchmarks.export_sketch [ROBOT:WORLD:SEED ...]
"""

import argparse
import math
import re
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import robotrl
from robotrl.bench.operator import Operator
from robotrl.driving.export.command import export
from robotrl.driving.gaits import bench_like_run
from robotrl.driving.gaitset.command import gaitset
from robotrl.gait.family import GaitFamily
from robotrl.gait.gait import Gait
from robotrl.gait.set_file import read_gait_set
from robotrl.twin.simulation import Twin
from robotrl.twin.world import load_world
from tests.export.board import Board, Untethered, build, twin_speed_m_s
from tests.export.robots import calibrate, robot_file
from tests.firmware.emulator import RAM_BYTES
from tests.firmware.toolchain import build_sketch

CASES = ["quad12:lab:0", "hexapod:worn:2", "spotmicro:lab:3"]
WALK_S = 3.0
WALKS = range(1, 11)  # each with the same luck both ways, since one walk scatters by 5% or so


def speeds(folder, gait, robot, world, seed):
    # A gait that veers gains less ground the longer it walks, so both walk the same cycles.
    cycles = round(WALK_S / gait["period_s"])
    sketch = build(
        folder, gait, robot, partial(re.sub, r"GAIT_CYCLES \d+", f"GAIT_CYCLES {cycles}")
    )
    poses, world = Board(sketch).outing(), world.model_copy(update={"measuring_sd": 0.0})
    with robotrl.connect(sketch.body, world, seed, walk_s=WALK_S) as bench:
        own_m_s = fmean(bench.trial(gait).speed_m_s for _ in WALKS)
    speed_m_s = fmean(twin_speed_m_s(poses, sketch, world, seed, walk) for walk in WALKS)
    return f"{own_m_s:.2f} m/s, sketch {speed_m_s / own_m_s - 1:+.1%}, {sketch.flash_bytes} B"


def square(folder, robot, world, seed):
    """Drives the set that was grown from the folder's gait."""
    gait, path = folder / "gait.yaml", folder / "set.yaml"
    setup = bench_like_run(gait, robot=robot, world=world, seed=seed)
    gaitset(setup, gait, path, folder / "run", Operator(), 20, None)
    body = setup.family.body
    gait_set, result = (
        read_gait_set(path, GaitFamily(body)),
        export(path, "header", folder / "set.h"),
    )
    built = build_sketch(folder / "set_sketch" / "set_sketch.ino")
    forward_mm_s = round(1000 * gait_set.at_shares(0.7, 0).forward_m_s)
    turn_deg_s = round(math.degrees(gait_set.at_shares(0, 0.6).turn_rad_s))
    with closing(Twin(body, world, seed)) as twin:
        uno = Untethered(built.elf, twin)
        sides_m, gap_m = uno.drive_square(forward_mm_s, turn_deg_s)
    return (
        f"{len(gait_set.anchors)} gaits, {built.flash_bytes} B of flash, "
        f"{RAM_BYTES - uno.emulator.untouched_ram_bytes()} B of RAM; at {forward_mm_s} mm/s and "
        f"{turn_deg_s} deg/s, sides {min(sides_m):.2f} to {max(sides_m):.2f} m, gap {gap_m:.2f} m. "
        + " ".join(note for note in result.notes if note.startswith("To fit"))
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=CASES)
    for case in parser.parse_args().cases:
        name, world, seed = case.split(":")
        world, seed = load_world(world), int(seed)
        gait = Gait(robotrl.tune(name, world, seed, check_pairs=0).gait)
        with TemporaryDirectory() as scratch:
            folder = Path(scratch)
            robot = robot_file(folder / "robot.yaml", calibrate, name)
            print(f"{case} gait: {speeds(folder, gait, robot, world, seed)}", flush=True)
            print(f"{case} set: {square(folder, robot, world, seed)}", flush=True)


if __name__ == "__main__":
    main()
