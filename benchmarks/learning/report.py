"""The stored results as a table, the ratios that the docs quote, and docs/learning-curves.svg.

python -m benchmarks.learning.report
"""

from pathlib import Path
from statistics import fmean, median

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from scipy.stats import quantile_test

from benchmarks.learning import ours, peers, store
from benchmarks.learning.cases import BUDGETS, CASES, MISLEADING, REHEARSED_BUDGET, ROBOTS

CURVES = Path(__file__).parents[2] / "docs" / "learning-curves.svg"
RIVALS = ("gp", "gp-bandit", *list(peers.PEERS)[1:])
METHODS = ("pooled", *ours.CLASSIC, *RIVALS)


def runs(name, case):
    return [run for subject, run in sorted(store.load(name).items()) if subject[:2] == case]


def speeds(name, case, budget, key="speeds_m_s"):
    return [run[key][run["budgets"].index(budget)] for run in runs(name, case)]


def speed(name, case, budget):
    return median(speeds(name, case, budget))


def best_peer(case, budget):
    return max(speed(name, case, budget) for name in RIVALS)


def interval(values):
    """Of the median: 95% or more, from order statistics."""
    return quantile_test(values).confidence_interval(0.95)


def falls(name, cases, budget):
    """In all the runs together. The peer's bandit stage is not counted again."""
    return sum(sum(speeds(name.removesuffix("-bandit"), case, budget, "falls")) for case in cases)


def print_table():
    print("| Case | Method |", *(f"{budget} walks |" for budget in BUDGETS), "Falls |")
    print("|---" * (len(BUDGETS) + 3) + "|")
    for case in CASES:
        for name in METHODS:
            cells = [
                "{:.2f} ({:.2f}–{:.2f})".format(median(values), *interval(values))
                for values in (speeds(name, case, budget) for budget in BUDGETS)
            ]
            title = " in ".join(case) * (name == METHODS[0])
            row = [title, name, *cells, str(falls(name, [case], BUDGETS[-1]))]
            print("|", " | ".join(row), "|")


def print_ratios(title, pairs):
    pairs = list(pairs)
    ratios = [ours_m_s / theirs_m_s for ours_m_s, theirs_m_s in pairs]
    each = ", ".join(f"{a:.3f}/{b:.3f} = {a / b:.2f}" for a, b in pairs)
    print(f"{title}: {each}; mean {fmean(ratios):.2f}")


def print_comparisons():
    worn, misled = ([(robot, world) for robot in ROBOTS] for world in ("worn", MISLEADING))
    print(f"\nCases in the order {CASES}")
    for budget in BUDGETS:
        print_ratios(
            f"pooled / best peer at {budget}",
            ((speed("pooled", case, budget), best_peer(case, budget)) for case in CASES),
        )
    for budget in BUDGETS:
        print_ratios(
            f"rehearsed at {REHEARSED_BUDGET} / unrehearsed at {budget}, in worn",
            (
                (speed("rehearsed", case, REHEARSED_BUDGET), speed("pooled", case, budget))
                for case in worn
            ),
        )
    print_ratios(
        "rehearsed / not, with a misleading twin",
        ((speed("misled", case, 60), speed("unmisled", case, 60)) for case in misled),
    )
    print("falls:", {name: falls(name, CASES, BUDGETS[-1]) for name in METHODS})
    for name, cases, budget in (
        ("rehearsed", worn, REHEARSED_BUDGET),
        ("misled", misled, 60),
        ("unmisled", misled, 60),
    ):
        print(f"falls of {name} in {budget}:", [falls(name, [case], budget) for case in cases])


def print_bandit_gains():
    """Pairs of runs share their search, up to the bandit stage."""
    for name, without, key, budgets in (
        ("pooled", "pooled", "without_bandit_m_s", BUDGETS[:-1]),
        ("gp-bandit", "gp", "speeds_m_s", BUDGETS),
    ):
        for budget in budgets:
            gains = []
            for case in CASES:
                before = np.array(speeds(without, case, budget, key))
                gains.extend((speeds(name, case, budget) - before) / np.median(before))
            error = 2 * np.std(gains, ddof=1) / np.sqrt(len(gains))
            print(f"the bandit's gain for {without} at {budget}: {fmean(gains):+.1%} ± {error:.1%}")


def print_checks():
    changes = [
        abs(finer["speed_m_s"] / run["speeds_m_s"][-1] - 1)
        for case in CASES
        for run, finer in zip(runs("pooled", case), runs("finer", case), strict=True)
    ]
    print(
        f"a quarter of the physics step changes speed by: median {median(changes):.1%}, most "
        f"{max(changes):.1%}, 10% or more in {sum(change >= 0.1 for change in changes)} runs"
    )
    if trots := [run["speed_m_s"] for run in runs("trot", ("bittle", "lab"))]:
        gains = np.divide(speeds("pooled", ("bittle", "lab"), 60), trots)
        print(f"bittle at 60 walks: {median(gains):.2f} times the trot's {median(trots):.3f} m/s")


def draw_curves():
    figure = Figure(figsize=(9, 6.6), layout="constrained")
    for axes, case in zip(figure.subplots(2, 2, sharex=True).flat, CASES, strict=True):
        for name in METHODS:
            values = [speeds(name, case, budget) for budget in BUDGETS]
            style = {"lw": 3} if name == "pooled" else {"ls": "--" if name in RIVALS else "-"}
            (line,) = axes.plot(BUDGETS, list(map(median, values)), marker=".", label=name, **style)
            if name in ("pooled", "gp"):
                lows, highs = zip(*map(interval, values), strict=True)
                axes.fill_between(BUDGETS, lows, highs, color=line.get_color(), alpha=0.15, lw=0)
        if case[1] == "worn":
            rehearsed = speed("rehearsed", case, REHEARSED_BUDGET)
            axes.plot(REHEARSED_BUDGET, rehearsed, "k*", ms=12, label="pooled, rehearsed")
        axes.set(title=" in ".join(case), xscale="log", ylim=(0, None))
        axes.set_xticks(BUDGETS, map(str, BUDGETS))
        axes.minorticks_off()
        axes.grid(alpha=0.3)
    figure.supxlabel("walks")
    figure.supylabel("simulated speed, m/s")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=5)
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "fixed"}):
        figure.savefig(CURVES, metadata={"Date": None, "Creator": None})


def main():
    print_table()
    print_comparisons()
    print_bandit_gains()
    print_checks()
    draw_curves()


if __name__ == "__main__":
    main()
