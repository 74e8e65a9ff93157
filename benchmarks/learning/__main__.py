"""Speed reached for each walk on hidden robots: the default method against general optimisers.

pip install -r benchmarks/learning/requirements.txt
python -m benchmarks.learning [--out FOLDER]

Each case is a study, with its own page, so a stopped benchmark carries on.
"""

from argparse import ArgumentParser
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.learning import peers, report
from benchmarks.learning.cases import CASES, EVERY_CASE, SEEDS
from robotrl.bench.operator import Operator
from robotrl.bench.problem import problem_of
from robotrl.bench.schedule import walks_in_search
from robotrl.bench.scoring import Scorer
from robotrl.files.sheet import csv_text
from robotrl.gait.named import NamedGait
from robotrl.learn import DEFAULT_REHEARSAL
from robotrl.runs.predictions import speed_m_s
from robotrl.tuning.command import begin
from robotrl.tuning.options import TuneOptions
from robotrl.tuning.study.command import study
from robotrl.tuning.study.dry_run import fresh_walks
from robotrl.ui.lines import LineOperator

# Our method pays for its baseline and reference walks. The peers have no use for them, and do not.
OUR_TRIALS = [max(n for n in range(w) if walks_in_search(n) <= w) for w in report.BUDGETS]
PEER_TRIALS = report.BUDGETS[:2]
_LONG_SEARCH = 600
_BORROWED = 3  # gaits of other seeds' robots


def our_recipes(case):
    search = TuneOptions(trials=OUR_TRIALS[-1], check_pairs=0)
    return [
        case.recipe("rehearsed", replace(search, rehearse=DEFAULT_REHEARSAL), OUR_TRIALS),
        case.recipe("pooled", search, OUR_TRIALS),
        case.recipe("default", TuneOptions(rehearse=DEFAULT_REHEARSAL)),  # as on a port
    ]


def peer_recipes(case, rehearsed):
    search = TuneOptions(method=peers.OptunaGp, trials=PEER_TRIALS[-1], check_pairs=0)
    return [
        case.recipe(
            "gp-rehearsed", replace(search, method=peers.OptunaGp.given(rehearsed)), PEER_TRIALS
        ),
        case.recipe("gp", search, PEER_TRIALS),
        case.recipe("cma-es", replace(search, method=peers.CmaEs), PEER_TRIALS),
    ]


def rehearsed_point(recipe):
    """The rehearsal's fastest gait, by the mean of its twins, of those that fit the runway."""
    with begin(recipe.setup(0), recipe.options, None, Operator()) as (bench, journal, _):
        run = journal.run
        twins, walkable = (
            run.spec.prior.twins,
            problem_of(bench, Scorer.of(run), run.start).walkable,
        )
        order = np.argsort(-np.mean(twins.metrics["path_speed_m_s"], axis=1))
        return next(filter(walkable, np.array(twins.points)[order]))


def borrowed_speeds_m_s(case, variants, rehearsed, folder):
    """For each seed, the fastest of some gaits found on other robots, with their veer forgiven."""
    options = TuneOptions(
        method=peers.NarrowCmaEs.given(rehearsed), trials=_LONG_SEARCH, check_pairs=0
    )
    recipe = case.recipe("long", options)
    recipe = replace(recipe, config=recipe.setup(0, measuring_sd=0.0, battery_fade=0.0).config)
    [long] = study([recipe], SEEDS[:1], folder, LineOperator()).variants
    results = sorted((r for each in variants for r in each.results), key=lambda r: -r.tuned)
    gaits = [NamedGait("borrowed", each.gait) for each in (*results[:_BORROWED], *long.results)]
    return [max(map(speed_m_s, fresh_walks(recipe, seed, gaits))) for seed in SEEDS]


def rows(name, folder):
    case = EVERY_CASE[name]
    recipes = our_recipes(case)
    if name in CASES:
        rehearsed = rehearsed_point(recipes[0])
        recipes += peer_recipes(case, rehearsed)
    else:
        recipes.pop()
    variants = study(recipes, SEEDS, folder / name, LineOperator()).variants
    for variant in variants:
        for run in variant.results:
            start, *speeds = (round(value, 4) for value in run.curve.values())
            budgets = ["own"] if variant.name == "default" else report.BUDGETS
            facts = start, run.walks, run.falls, run.verdict, run.furthest_m
            for budget, speed in zip(budgets, speeds, strict=False):
                yield name, variant.name, run.seed, budget, speed, *facts
    if name in CASES:
        borrowed = borrowed_speeds_m_s(case, variants, rehearsed, folder / f"{name}-long")
        for seed, speed in zip(SEEDS, borrowed, strict=True):
            yield name, "borrowed", seed, "own", round(speed, 4)


def main():
    parser = ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--out", type=Path, default=Path("runs", "learning-benchmark"))
    folder = parser.parse_args().out
    every = [row for name in EVERY_CASE for row in rows(name, folder)]
    report.RESULTS.write_text(csv_text([report.COLUMNS, *every]))
    report.main()


if __name__ == "__main__":
    main()
