"""The report's "which mattered", against walking the same experiments in the twin.

python -m benchmarks.report_influence [--seeds N]
"""

import argparse
from itertools import count, product

import numpy as np

from robotrl.bench.influence import has_proven_change, influence, probes
from robotrl.bench.operator import Operator
from robotrl.gait.family import Unwalkable
from robotrl.gait.named import NamedGait
from robotrl.learn import METHODS
from robotrl.runs.bench import BenchSetup, open_bench
from robotrl.runs.options import describe_bench
from robotrl.tuning import command as tuning
from robotrl.tuning.options import TuneOptions

FIRST_SEED = 300  # the thresholds were chosen on 200 to 223


def walked_parts_m_s(run):
    """Every probe gets the same luck and a fresh battery. NaN if one did not walk."""
    space = run.space
    with open_bench(BenchSetup(space.family, run.config), Operator()) as bench:

        def speed_m_s(point):
            try:
                walk = bench.plan_walk(NamedGait("probe", space.gait(point)), 0.0)
            except Unwalkable:
                return np.nan
            bench.guard.robot.begin_trial(0, 0)
            result, _ = bench.attempt(walk)
            return result.long_walk_m_s if result.outcome == "walked" else np.nan

        points = probes(space.point(run.origin), space.point(run.gait))
        changed, unchanged = np.split(np.array([speed_m_s(point) for point in points]), 2)
    return changed - unchanged


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=2, help="for each world and method")
    cases = product(range(parser.parse_args().seeds), ("lab", "worn"), METHODS)
    totals = np.zeros(4, int)
    for seed, (_, world, method) in zip(count(FIRST_SEED), cases):
        setup = describe_bench(world=world, seed=seed)
        run = tuning.tune(setup, TuneOptions(method=method), None, Operator())
        if not (has_proven_change(run) and (found := influence(run))):
            print(f"{world} {method} seed {seed}: the report says nothing", flush=True)
            continue
        true = walked_parts_m_s(run)
        known = np.isfinite(true) & (found.margins > 0)
        held = np.abs(found.gains - true) <= found.margins
        named = known & found.is_clear
        counts = np.sum([known & held, known, named & (found.gains * true > 0), named], axis=1)
        totals += counts
        print(f"{world} {method} seed {seed}: {describe(counts)}", flush=True)
    print(f"All: {describe(totals)}")


def describe(counts):
    return "{} of {} intervals hold; {} of {} named parts have the right sign".format(*counts)


if __name__ == "__main__":
    main()
