"""Our own methods, through `robotrl.tune`."""

from statistics import fmean

import robotrl
from benchmarks.learning.cases import BUDGETS, EXACT, SCORING_WALKS, open_bench, scores
from robotrl.assembly.options import describe_bench
from robotrl.bench.operator import Operator
from robotrl.bench.schedule import walks_in_search
from robotrl.workflows.walk import walk

CLASSIC = ("lecture", "kohl-stone")
REHEARSED_TRIALS = 100


def trials_within(walks):
    """Baseline and reference walks count against the budget."""
    return max(trials for trials in range(walks) if walks_in_search(trials) <= walks)


def _tune(subject, trials, **wishes):
    world = subject.load_world()
    return robotrl.tune(subject.robot, world, subject.seed, trials=trials, check_pairs=0, **wishes)


def _falls(tuned, walks):
    return sum(trial.fell for trial in tuned.trials[:walks])


def _gaits_on_the_way(subject, tuned, budgets):
    """The gait that finishing at each budget would keep, which the next proposal names."""
    proposals = [trial.proposal for trial in tuned.trials if trial.proposal]
    centres = [proposal.memory.get("best", proposal.centre) for proposal in proposals]
    with open_bench(subject) as bench:
        return [bench.gait(centres[trials_within(budget)]) for budget in budgets]


def run_classic(method, subject):
    """One search serves every budget: the shorter ones as if it had been finished early."""
    tuned = _tune(subject, trials_within(BUDGETS[-1]), method=method)
    gaits = [*_gaits_on_the_way(subject, tuned, BUDGETS[:-1]), tuned.gait]
    return {
        "budgets": BUDGETS,
        "speeds_m_s": scores(subject, gaits),
        "falls": [_falls(tuned, budget) for budget in BUDGETS],
    }


def run_pooled(subject, budgets=BUDGETS):
    """A run for each budget. The longest shows the shorter ones without their bandit stage."""
    runs = [_tune(subject, trials_within(budget), method="pooled") for budget in budgets]
    gaits = [run.gait for run in runs] + _gaits_on_the_way(subject, runs[-1], budgets[:-1])
    speeds_m_s = scores(subject, gaits)
    return {
        "budgets": budgets,
        "speeds_m_s": speeds_m_s[: len(runs)],
        "falls": [_falls(run, budget) for run, budget in zip(runs, budgets, strict=True)],
        "without_bandit_m_s": speeds_m_s[len(runs) :],
        "gait": runs[-1].gait,
    }


def run_finer(subject, gait):
    """The same gait, at a quarter of the physics step."""
    step_s = subject.load_world().physics_step_s / 4
    return {"speed_m_s": scores(subject, [gait], physics_step_s=step_s)[0]}


def run_rehearsed(subject, budget):
    tuned = _tune(subject, trials_within(budget), rehearse=REHEARSED_TRIALS)
    return {
        "budgets": [budget],
        "speeds_m_s": scores(subject, [tuned.gait]),
        "falls": [_falls(tuned, budget)],
    }


def run_table(subject, table):
    setup = describe_bench(subject.robot, subject.load_world(**EXACT), seed=subject.seed)
    run = walk(setup, str(table), SCORING_WALKS, Operator())
    return {"speed_m_s": round(fmean(trial.speed_m_s for trial in run.trials), 4)}
