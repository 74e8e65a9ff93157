"""How fast and how large robotrl itself is: `python -m benchmarks.speed`."""

import os
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np

from robotrl.bench.journal import storage
from robotrl.bench.operator import Operator
from robotrl.body.description import load_body
from robotrl.gait.family import GaitFamily
from robotrl.gait.named import NamedGait
from robotrl.learn import DEFAULT_REHEARSAL
from robotrl.runs.bench import open_bench
from robotrl.runs.options import describe_bench
from robotrl.twin.engines import ENGINES
from robotrl.twin.population import Population, plausible_twins
from robotrl.twin.quick_walk import SETTLED_S

ROBOTRL = str(Path(sys.executable).with_name("robotrl"))


def trial_rate(robot: str, engine: str) -> float:
    """Times real time, for whole trials: kinematics, a new scene, servos, sensors and the guard."""
    with open_bench(describe_bench(robot, engine=engine), Operator()) as bench:
        gait, began_s = NamedGait("start", bench.family.start), time.process_time()
        for _ in range(10):
            bench.attempt(bench.plan_walk(gait, 0.0))
        return bench.guard.robot.twin.time_s / (time.process_time() - began_s)


def quick_rate(robot: str, engine: str) -> float:
    """Times real time, for a generation of a design: 32 quick walks in each of two twins."""
    family = GaitFamily(load_body(robot))
    twins, cycles = plausible_twins(family.body, 2, seed=0) * 32, [family.cycle(family.start)] * 64
    with closing(Population(family.body, engine)) as walker:
        walker.walk(twins, cycles, 0.1)  # which builds the twins
        began_s = time.process_time()
        walks = walker.walk(twins, cycles, 1.2)
        return sum(SETTLED_S + walk.time_s for walk in walks) / (time.process_time() - began_s)


def command(*arguments: object) -> tuple[float, float]:
    """Seconds and peak megabytes."""
    began_s = time.perf_counter()
    process = subprocess.Popen([ROBOTRL, *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, arguments
    return time.perf_counter() - began_s, usage.ru_maxrss / 1024


def lengthened(source: Path, folder: Path, trials: int) -> None:
    """A journal with this many search trials: a real run's, repeated with fresh noise."""
    run, rng = storage.Reader(source).run, np.random.default_rng(0)
    searches = run.scored["search"][:-10]
    records = run.scored["baseline"] + [searches[i % len(searches)] for i in range(trials)]
    with storage.create(
        folder, run.header.model_copy(update={"trials": trials + 1, "may_stop": None})
    ) as long:
        for number, trial in enumerate(records, start=1):
            speed_m_s = trial.speed_m_s * rng.normal(1, 0.02)
            long.append(trial.model_copy(update={"number": number, "speed_m_s": speed_m_s}))


def main() -> None:
    for engine in ENGINES:
        for robot in ("quad12", "bittle", "hexapod"):
            rate = median(trial_rate(robot, engine) for _ in range(3))
            print(f"{robot} in {engine}: {rate:.0f} x real time")
            print(f"  in quick walks: {quick_rate(robot, engine):.0f} x real time")
    print(f"--help: {median(command('--help')[0] for _ in range(9)):.2f} s")
    with TemporaryDirectory() as name:
        for engine in ENGINES:
            seconds, megabytes = command("tune", "--engine", engine, "--out", Path(name, engine))
            print(f"default dry run in {engine}: {seconds:.0f} s, {megabytes:.0f} MB")
        os.environ["XDG_CACHE_HOME"] = name  # so that no earlier rehearsal is used
        flags = "--rehearse", DEFAULT_REHEARSAL, "--trials", 1, "--out", Path(name, "rehearsed")
        print(f"a rehearsal and one trial, on every core: {command('tune', *flags)[0]:.0f} s")
        for trials in (1000, 10_000):
            lengthened(Path(name, engine), folder := Path(name, str(trials)), trials)
            seconds, megabytes = command("resume", folder)
            print(f"resuming {trials} trials, to the report: {seconds:.1f} s, {megabytes:.0f} MB")


if __name__ == "__main__":
    main()
