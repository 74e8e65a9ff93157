"""The benchmark's last results as tables: `python -m benchmarks.learning.report`."""

import csv
from pathlib import Path
from statistics import fmean, median

from benchmarks.learning.cases import CASES, EVERY_CASE

RESULTS = Path(__file__).with_name("results.csv")
SPEEDS = "start_m_s", "design_m_s", "tuned_m_s"
COLUMNS = "case", "method", "seed", *SPEEDS, "walks", "falls", "verdict", "furthest_m"
DEFAULT, OTHERS, PEER = "gradient", ("pooled", "lecture", "kohl-stone"), "gp"


def rows():
    return list(csv.DictReader(RESULTS.read_text().splitlines()))


def column(key, method, cases=CASES, seeds=None, kind=float):
    wanted = (row for row in rows() if row["method"] == method and row["case"] in cases)
    return [kind(row[key]) for row in wanted if seeds is None or int(row["seed"]) in seeds]


def median_and_worst(values):
    return f"{median(values):.2f} ({min(values):.2f})"


def print_default_runs():
    print("| Case | Walks | Start | Design | Tuned | Faster | Falls |")
    for case in EVERY_CASE:
        walks, falls = (column(key, DEFAULT, [case]) for key in ("walks", "falls"))
        speeds = " | ".join(median_and_worst(column(key, DEFAULT, [case])) for key in SPEEDS)
        faster = column("verdict", DEFAULT, [case], kind=str).count("faster")
        taken = f"{median(walks):g} ({max(walks):g})"
        print(f"| {case} | {taken} | {speeds} | {faster} | {sum(falls):g} |")
    walks, falls = column("walks", DEFAULT), sum(column("falls", DEFAULT))
    print(f"a median of {median(walks):g} walks, of which {falls:g} in {sum(walks):g} fell")
    designs, tuned = (column(key, DEFAULT) for key in SPEEDS[1:])
    gains = [after / before for before, after in zip(designs, tuned, strict=True)]
    print(f"tuned over its design: {median_and_worst(gains)}, at best {max(gains):.2f}")
    shares = (max(column("furthest_m", DEFAULT, [name])) / c.runway_m for name, c in CASES.items())
    print(f"the longest walk over its runway: {max(shares):.2f}")


def print_other_methods():
    """Each beside the default run, on the seeds that it had."""
    print(f"| Method | {' | '.join(CASES)} | Default over it | Walks | Falls |")
    for method in (*OTHERS, PEER):
        seeds = {*column("seed", method, kind=int)} & {*column("seed", DEFAULT, kind=int)}
        if not seeds:
            continue
        own, ours = (
            [column("tuned_m_s", each, [case], seeds) for case in CASES]
            for each in (method, DEFAULT)
        )
        ratio = fmean(median(a) / median(b) for a, b in zip(ours, own, strict=True))
        walks, falls = column("walks", method), sum(column("falls", method))
        cells = *map(median_and_worst, own), f"{ratio:.2f}", f"{median(walks):g}"
        print(f"| {method} | {' | '.join(cells)} | {falls:g} of {sum(walks):g} |")


def main():
    print_default_runs()
    print_other_methods()


if __name__ == "__main__":
    main()
