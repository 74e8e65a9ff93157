"""The walks of a run's starting gait, which show whether two runs met the same conditions."""

from collections.abc import Sequence
from statistics import fmean

from robotrl.bench.journal.records import Trial
from robotrl.bench.journal.run import Run

_RISK = 0.01  # of a false alarm
# As shares of the speed. Readings that happen to agree must not pass for certainty.
_LEAST_SCATTER, _LEAST_SHIFT = 0.02, 0.05


def start_walks(run: Run) -> list[Trial]:
    """Its baseline, its reference walks and its side of the check, less any falls."""
    trials = run.scored["baseline"] + run.scored["reference"] + run.scored["check"]
    return [trial for trial in trials if trial.outcome == "walked" and not trial.side]


def shifted_starts(runs: Sequence[Run]) -> dict[int, float]:
    """The mean speeds of starting gaits that differ, beyond their noise, from another run's.

    Keys are places in `runs`. Only runs with one robot and one starting gait are set against each
    other, by an analysis of variance.
    """
    groups: dict[object, dict[int, list[float]]] = {}
    for place, run in enumerate(runs):
        if (walks := start_walks(run)) and (gait := walks[0].gait):
            key = run.header.body.name, tuple(sorted(gait.items())), walks[0].reflex is None
            groups.setdefault(key, {})[place] = [walk.speed_m_s for walk in walks]
    return {
        place: fmean(speeds_m_s)
        for group in groups.values()
        if _differ(list(group.values()))
        for place, speeds_m_s in group.items()
    }


def _differ(samples: Sequence[Sequence[float]]) -> bool:
    from scipy.special import fdtri  # slow to import

    between, within = len(samples) - 1, sum(len(sample) - 1 for sample in samples)
    if not (between and within):
        return False
    means = list(map(fmean, samples))
    overall, size = fmean(means, list(map(len, samples))), max(map(abs, means))
    pairs = list(zip(samples, means, strict=True))
    noise = sum((value - mean) ** 2 for sample, mean in pairs for value in sample) / within
    shift = sum(len(sample) * (mean - overall) ** 2 for sample, mean in pairs) / between
    limit = float(fdtri(between, within, 1 - _RISK)) * max(noise, (_LEAST_SCATTER * size) ** 2)
    return shift > limit and max(means) - min(means) > _LEAST_SHIFT * size
