"""How much a design depends on its search's seed, and on its number of walks in twins.

python -m benchmarks.learning.designs [--case quad12] [SEED:WALKS ...]

Each boldest design is walked, untuned, on the case's first five hidden robots.
"""

from argparse import ArgumentParser
from statistics import fmean

from benchmarks.learning.cases import CASES, SEEDS
from robotrl.bench.operator import Operator
from robotrl.gait.named import NamedGait
from robotrl.learn import DEFAULT_REHEARSAL
from robotrl.tuning.command import begin
from robotrl.tuning.design.designer import Designer
from robotrl.tuning.options import TuneOptions
from robotrl.tuning.study.dry_run import fresh_walks

USUAL = [f"{seed}:{DEFAULT_REHEARSAL}" for seed in range(3)]


def main():
    parser = ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("designs", nargs="*", default=USUAL, metavar="SEED:WALKS")
    parser.add_argument("--case", default="quad12", choices=CASES)
    asked = parser.parse_args()
    recipe = CASES[asked.case].recipe("design", TuneOptions(rehearse=DEFAULT_REHEARSAL))
    with begin(recipe.setup(SEEDS[0]), recipe.options, None, Operator()) as (_, journal, _):
        run = journal.run
    for design in asked.designs:
        seed, walks = map(int, design.split(":"))
        spec = run.spec.model_copy(update={"rehearsed": walks})
        boldest = Designer(run.space.with_waveform(), spec, None, str, seed=seed).designs()[-1]
        gait = NamedGait(boldest.name, boldest.gait)
        trials = [trial for each in SEEDS[:5] for trial in fresh_walks(recipe, each, [gait])[0]]
        speed_m_s, falls = fmean(t.speed_m_s for t in trials), sum(t.fell for t in trials)
        print(f"Seed {seed}, {walks} walks: {speed_m_s:.3f} m/s, {falls} falls", flush=True)


if __name__ == "__main__":
    main()
