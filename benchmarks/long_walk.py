"""How much of its proven speed a tuned gait keeps over a long walk.

python -m benchmarks.long_walk [--robots quad12 bittle FILE] [--runways 1.5 3] [--seeds 3001 3010]
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import fmean, median

import robotrl
from robotrl.bench.measure.turning import LONG_WALK_S

WALKS = 4


def proven_and_kept_m_s(robot: str, runway_m: float, seed: int) -> tuple[str, float, float, int]:
    tuned = robotrl.tune(robot, seed=seed, runway_m=runway_m)
    assert tuned.check
    with robotrl.connect(robot, seed=seed, walk_s=LONG_WALK_S) as bench:
        walks = [bench.trial(tuned.gait) for _ in range(WALKS)]
    kept_m_s, falls = fmean(walk.speed_m_s for walk in walks), sum(walk.fell for walk in walks)
    return tuned.check.verdict, tuned.check.speeds_m_s[1], kept_m_s, falls


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--robots", nargs="+", default=["quad12", "bittle"])
    parser.add_argument("--runways", nargs="+", type=float, default=[1.5, 3])
    parser.add_argument("--seeds", nargs=2, type=int, default=[3001, 3010])
    parser.add_argument("--processes", type=int)
    asked = parser.parse_args()
    seeds = range(asked.seeds[0], asked.seeds[1] + 1)
    with ProcessPoolExecutor(asked.processes) as pool:
        for robot in asked.robots:
            for runway_m in asked.runways:
                jobs = [pool.submit(proven_and_kept_m_s, robot, runway_m, seed) for seed in seeds]
                verdicts, proven, kept, falls = zip(*(job.result() for job in jobs), strict=True)
                shares = [long / short for long, short in zip(kept, proven, strict=True)]
                print(
                    f"{Path(robot).stem}, {runway_m:g} m: {verdicts.count('faster')} of "
                    f"{len(seeds)} faster, proven at {median(proven):.2f} m/s (worst "
                    f"{min(proven):.2f}). {sum(share >= 0.8 for share in shares)} keep 80%; "
                    f"median {median(shares):.0%}, worst {min(shares):.0%}. Falls: {sum(falls)}.",
                    f"By seed: {' '.join(f'{share:.2f}' for share in shares)}",
                    flush=True,
                )


if __name__ == "__main__":
    main()
