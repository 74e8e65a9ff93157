"""Speed reached on hidden robots: the default run, the other methods, and a general optimiser.

pip install -r benchmarks/learning/requirements.txt
python -m benchmarks.learning [--out FOLDER] [--seeds N] [METHOD ...]

Each case is a study, with its own page, so a stopped benchmark carries on. The rows of the methods
that are named replace theirs in results.csv.
"""

from argparse import ArgumentParser
from pathlib import Path

from benchmarks.learning import peers, report
from benchmarks.learning.cases import CASES, EVERY_CASE, SEEDS
from robotrl.files.sheet import csv_text
from robotrl.learn import DEFAULT_REHEARSAL
from robotrl.tuning.options import TuneOptions
from robotrl.tuning.study.command import study
from robotrl.ui.lines import LineOperator

METHODS = {
    name: TuneOptions(method=name, rehearse=DEFAULT_REHEARSAL)
    for name in (report.DEFAULT, *report.OTHERS)
} | {report.PEER: TuneOptions(method=peers.OptunaGp, trials=30, check_pairs=0)}


def rows(method, seeds, folder):
    for name, case in (EVERY_CASE if method == report.DEFAULT else CASES).items():
        recipe = case.recipe(method, METHODS[method])
        [variant] = study([recipe], seeds, folder / method / name, LineOperator()).variants
        for run in variant.results:
            speeds = (round(each, 4) for each in (run.start, run.origin, run.tuned))
            yield name, method, run.seed, *speeds, run.walks, run.falls, run.verdict, run.furthest_m


def main():
    parser = ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("methods", nargs="*", default=list(METHODS), metavar="METHOD")
    parser.add_argument("--seeds", type=int, default=len(SEEDS))
    parser.add_argument("--out", type=Path, default=Path("runs", "learning-benchmark"))
    asked = parser.parse_args()
    for method in asked.methods:
        new = list(rows(method, SEEDS[: asked.seeds], asked.out))
        kept = [row.values() for row in report.rows() if row["method"] != method]
        report.RESULTS.write_text(csv_text([report.COLUMNS, *kept, *new]))
    report.main()


if __name__ == "__main__":
    main()
