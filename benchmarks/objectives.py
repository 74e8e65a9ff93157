"""What each objective gains in a default run, measured on fresh walks of the same robot.

python -m benchmarks.objectives [--robots quad12 bittle] [--seeds 4001 4010] [--world lab]
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from statistics import median

import robotrl
from robotrl.bench.verdict import mean_metrics
from robotrl.learn import DEFAULT_METHOD

WALKS = 4
POWER_SHARE = 0.5  # of the way from the start's power to the fastest gait's, for the limit
CASES = ("speed", "efficiency", "steadiness", "left", "require")


def figures(robot: str, world: str, seed: int, cases: list[str], method: str) -> dict[str, float]:
    def fresh(gait: dict[str, float]) -> dict:
        with robotrl.connect(robot, world, seed, params=gait_as_params(gait)) as bench:
            return mean_metrics([bench.trial(gait) for _ in range(WALKS)])

    def tuned(**goal: object) -> dict:
        return fresh(robotrl.tune(robot, world, seed, method=method, check_pairs=0, **goal).gait)

    def thrift(metrics: dict) -> float:
        return metrics["speed_m_s"] / metrics["power_w"]

    with robotrl.connect(robot) as bench:
        start = fresh({each.name: each.start for each in bench.parameters})
    found, fastest = {}, tuned() if {"speed", "efficiency", "require"} & {*cases} else None
    if fastest:
        found["speed: m/s"] = fastest["speed_m_s"]
    if "efficiency" in cases:
        thrifty = tuned(objective="efficiency")
        found["efficiency: m/J, over the start's"] = thrift(thrifty) / thrift(start)
        found["efficiency: m/J, over the fastest gait's"] = thrift(thrifty) / thrift(fastest)
    if "steadiness" in cases:
        steady = tuned(objective="steadiness")
        found["steadiness: sway, over the start's"] = steady["sway_deg"] / start["sway_deg"]
        found["steadiness: speed, over the start's"] = steady["speed_m_s"] / start["speed_m_s"]
    if "left" in cases:
        spin = tuned(objective="left")
        found["left: deg/s"], found["left: m/s"] = spin["turn_deg_s"], abs(spin["speed_m_s"])
    if "require" in cases:
        limit_w = start["power_w"] + POWER_SHARE * (fastest["power_w"] - start["power_w"])
        limited = tuned(require=f"power_w<={limit_w}")
        found["require: power, over its limit"] = limited["power_w"] / limit_w
        found["require: speed, over the fastest"] = limited["speed_m_s"] / fastest["speed_m_s"]
    return found


def gait_as_params(gait: dict[str, float]) -> dict:
    """Bounds that admit a gait which turns on the spot."""
    return {"forward": gait.get("forward", 1), "skew": (-1, 1)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--robots", nargs="+", default=["quad12", "bittle"])
    parser.add_argument("--cases", nargs="+", default=CASES, choices=CASES)
    parser.add_argument("--seeds", nargs=2, type=int, default=[4001, 4010])
    parser.add_argument("--world", default="lab")
    parser.add_argument("--method", default=DEFAULT_METHOD)
    parser.add_argument("--processes", type=int)
    asked = parser.parse_args()
    seeds = range(asked.seeds[0], asked.seeds[1] + 1)
    with ProcessPoolExecutor(asked.processes) as pool:
        for robot in asked.robots:
            jobs = [
                pool.submit(figures, robot, asked.world, seed, asked.cases, asked.method)
                for seed in seeds
            ]
            results = [job.result() for job in jobs]
            for name in results[0]:
                values = sorted(result[name] for result in results)
                each = " ".join(f"{value:.3g}" for value in values)
                print(f"{robot}, {name}: median {median(values):.3g}, of {each}", flush=True)


if __name__ == "__main__":
    main()
