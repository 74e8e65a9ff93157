"""The benchmark's last results as tables and curves: `python -m benchmarks.learning.report`."""

import csv
from functools import cache
from pathlib import Path
from statistics import fmean, median

import matplotlib
from matplotlib.figure import Figure

from benchmarks.learning.cases import CASES, MISLED

RESULTS = Path(__file__).with_name("results.csv")
COLUMNS = [
    "case",
    "method",
    "seed",
    "budget",
    "speed_m_s",
    "start_m_s",
    "walks",
    "falls",
    "verdict",
    "furthest_m",
]
CURVES = Path(__file__).parents[2] / "docs" / "learning-curves.svg"
BUDGETS = (12, 30, 60)  # walks
OURS, COLD_PEERS = ("rehearsed", "pooled"), ("gp", "cma-es")
METHODS = (*OURS, "gp-rehearsed", *COLD_PEERS)


@cache
def _rows():
    return list(csv.DictReader(RESULTS.read_text().splitlines()))


def column(key, name, case, budget="own", kind=float):
    """One value for each seed."""
    wanted = name, case, str(budget)
    return [kind(r[key]) for r in _rows() if (r["method"], r["case"], r["budget"]) == wanted]


def speeds(name, case, budget="own"):
    return column("speed_m_s", name, case, budget)


def budgets(name, case):
    return [each for each in BUDGETS if speeds(name, case, each)]


def print_table():
    print("| Case | Method | 12 walks | 30 walks | 60 walks | Falls |\n|---|---|---|---|---|---|")
    for case in CASES | MISLED:
        for name in METHODS if case in CASES else OURS:
            values = [speeds(name, case, walks) for walks in budgets(name, case)]
            cells = [f"{median(each):.2f} ({min(each):.2f})" for each in values] + [""]
            falls = sum(column("falls", name, case, BUDGETS[0], int))
            print(f"| {case * (name == METHODS[0])} | {name} | {' | '.join(cells[:3])} | {falls} |")


def print_ratio(what, ratio, cases=CASES):
    ratios = [ratio(case) for case in cases]
    print(f"{what}: {fmean(ratios):.2f} ({', '.join(f'{each:.2f}' for each in ratios)})")


def worst_share_of_best(case):
    """The best gait known for a robot is any that any method, or a long search, has found."""
    found = [speeds(name, case, walks) for name in METHODS for walks in budgets(name, case)]
    found += [speeds(name, case) for name in ("borrowed", "default")]
    best = map(max, *found)
    return min(own / most for own, most in zip(speeds("rehearsed", case, 60), best, strict=True))


def print_comparisons():
    def over(walks, others, their_walks):
        return lambda case: (
            median(speeds("rehearsed", case, walks))
            / max(median(speeds(other, case, their_walks)) for other in others)
        )

    for walks in (12, 30, 60):
        print_ratio(f"{walks} rehearsed walks over 60 unrehearsed", over(walks, ["pooled"], 60))
    print_ratio("at 30, over the best peer from the start", over(30, COLD_PEERS, 30))
    print_ratio("at 30, over gp from the rehearsed gait", over(30, ["gp-rehearsed"], 30))
    print_ratio("worst seed at 60, over the best gait known", worst_share_of_best)
    print_ratio("misled, over unrehearsed, at 60", over(60, ["pooled"], 60), MISLED)


def print_default_runs():
    def every(key, cases=CASES, kind=float):
        return [value for case in cases for value in column(key, "default", case, kind=kind)]

    print("| Case | Walks | Start | Tuned | Faster | Falls |\n|---|---|---|---|---|---|")
    for case in CASES:
        walks, start, tuned, falls = (
            every(key, [case]) for key in ("walks", "start_m_s", "speed_m_s", "falls")
        )
        print(
            f"| {case} | {median(walks):g} ({max(walks):g}) | {median(start):.2f} | "
            f"{median(tuned):.2f} ({min(tuned):.2f}) | "
            f"{every('verdict', [case], str).count('faster')} | {sum(falls):g} |"
        )
    walks, falls = every("walks"), sum(every("falls"))
    print(f"a median of {median(walks):g} walks, of which {falls:g} in {sum(walks):g} fell")
    for budget in (30, 60):
        longer = [speed for case in CASES for speed in speeds("rehearsed", case, budget)]
        gains = [more / own - 1 for more, own in zip(longer, every("speed_m_s"), strict=True)]
        print(
            f"searching on to {budget} walks gains a median {median(gains):+.1%}, and over 3% in "
            f"{sum(gain > 0.03 for gain in gains)} of {len(gains)} runs"
        )
    print_ratio(
        "the longest walk over the runway",
        lambda case: max(every("furthest_m", [case])) / CASES[case].runway_m,
    )


def draw_curves():
    figure = Figure(figsize=(10, 3.2), layout="constrained")
    for axes, case in zip(figure.subplots(1, len(CASES)), CASES, strict=True):
        for name in METHODS:
            walks = budgets(name, case)
            medians = [median(speeds(name, case, each)) for each in walks]
            style = {"lw": 2.5} if name in OURS else {"ls": "--", "lw": 1.2}
            axes.plot(walks, medians, marker=".", label=name, **style)
        axes.set(title=case, ylim=(0, None), xticks=(12, 30, 60))
        axes.grid(alpha=0.3)
    figure.supxlabel("walks", size="medium")
    figure.supylabel("simulated speed, m/s", size="medium")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=len(METHODS))
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "fixed"}):
        figure.savefig(CURVES, metadata={"Date": None, "Creator": None})


def main():
    print_default_runs()
    print_table()
    print_comparisons()
    draw_curves()


if __name__ == "__main__":
    main()
