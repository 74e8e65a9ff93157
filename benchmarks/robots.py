"""Whether every robot is proven faster in `worn`: each shipped one, and each layout by ruler.

python -m benchmarks.robots [--seeds 1801 1803] [--rehearse N] [ROBOT ...]
"""

from argparse import ArgumentParser
from concurrent.futures import ProcessPoolExecutor
from statistics import median

import robotrl
from robotrl.errors import DeadEnd
from robotrl.setup.ruler import LAYOUTS
from tests.gait.test_start import body_of
from tests.support import SHIPPED


def tuned(robot, seed, rehearse):
    """The verdict, both speeds, the walks and the falls, or None if the start was a dead end."""
    try:
        run = robotrl.tune(body_of(robot), "worn", seed, engine="mujoco", rehearse=rehearse)
    except DeadEnd as end:
        print(f"{robot}, seed {seed}: {end}", flush=True)
        return None
    walks = [trial for trial in run.trials if trial.robot_time_s]
    return run.check.verdict, *run.check.speeds_m_s, len(walks), sum(t.fell for t in walks)


def main():
    parser = ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("robots", nargs="*", default=[*SHIPPED, *LAYOUTS])
    parser.add_argument("--seeds", nargs=2, type=int, default=[1801, 1803])
    parser.add_argument("--rehearse", type=int)
    asked = parser.parse_args()
    first, *others = range(asked.seeds[0], asked.seeds[1] + 1)
    print("| Robot | Faster | Start | Tuned | Walks | Falls |")
    with ProcessPoolExecutor() as pool:
        for robot in asked.robots:
            runs = [tuned(robot, first, asked.rehearse)]  # alone, since it makes the design
            jobs = [pool.submit(tuned, robot, seed, asked.rehearse) for seed in others]
            runs += [job.result() for job in jobs]
            verdicts, starts, speeds, walks, falls = zip(*filter(None, runs), strict=True)
            cells = f"{median(starts):.2f} | {median(speeds):.2f} ({min(speeds):.2f})"
            counts = f"{median(walks):g} ({max(walks)}) | {sum(falls)}"
            print(f"| `{robot}` | {verdicts.count('faster')} | {cells} | {counts} |", flush=True)


if __name__ == "__main__":
    main()
