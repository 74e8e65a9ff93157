"""Reads a `gradient` run's trials into a table for each iteration.

None of the method's arithmetic is repeated here: a step's numbers are those that it recorded.
No walk follows the last step to record it, so that is read off the tuned gait.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from robotrl.bench.iteration_table import TRIMMED, Fate, IterationTable, Perturbation, Row, Working
from robotrl.bench.journal.records import StoredProposal, Trial
from robotrl.bench.journal.run import Run
from robotrl.bench.problem import model_of
from robotrl.bench.scoring import Scorer

_ROUNDING = 2e-6  # of a point in the journal
_ROW_FIELDS = {
    "direction": "gradient",
    "doubt": "gradient_sd",
    "twins": "twins_gradient",
    "from_robot": "from_robot",
    "step": "step",
}


class GradientIterations:
    """Follows a `gradient` run as it grows."""

    def __init__(self, run: Run) -> None:
        self._run = run

    def tables(self, latest: int | None = None) -> list[IterationTable]:
        """The iterations in order: all of them, or only the latest few."""
        groups: dict[int, list[Trial]] = {}  # void trials too, since they may hold a step
        for trial in self._run.trials:
            if trial.proposal:
                groups.setdefault(trial.proposal.iteration, []).append(trial)
        scored = self._run.scored["search"]
        last = _asked(scored[-1]).iteration if scored else 0
        numbers = [number for number in groups if number <= last][-latest if latest else 0 :]
        return [
            self._table(groups[number], groups.get(number + 1, ()) if number < last else ())
            for number in numbers
        ]

    def score(self, trial: Trial) -> float | None:
        """A walk's score as it would be with no veer, which is what the regression is given."""
        scorer = Scorer.of(self._run)
        if scorer.objective.value(trial) is None:
            return None
        return model_of(scorer).trimmed_score(scorer.observation(trial).readings)

    def _table(self, own: Sequence[Trial], following: Sequence[Trial]) -> IterationTable:
        run, asked = self._run, _asked(own[-1])
        steps = (_asked(trial).memory.get("working") for trial in reversed(following))
        step: Working | None = next(filter(None, steps), None)
        working = step or {
            "theta": asked.centre,
            "gradient": asked.gradient,
            "gradient_sd": asked.gradient_sd,
        }
        fate: Fate = "taken" if step else "under way"
        tuned = run.whole.tuned_gait
        if tuned and not (step or run.is_searching):
            last_step = (run.space.point(tuned) - asked.centre).round(6).tolist()
            working, fate = {**working, "step": last_step}, "last"
        perturbations = tuple(
            Perturbation(trial.number, tuple(_asked(trial).moves), self.score(trial), trial.outcome)
            for trial in own
            if trial.outcome != "void"
        )
        trim = model_of(Scorer.of(run)).trim
        rows = tuple(self._rows(working, asked.centre, trim[0] if trim else None))
        table = IterationTable(
            asked.iteration,
            "gradient",
            None,
            rows,
            fate,
            probes_from=asked.iteration,
            probes=len(perturbations),
            probes_needed=len(perturbations),
            j=working.get("j"),
            perturbations=perturbations,
            trust=working.get("trust"),
        )
        return replace(table, notes=tuple(self._notes(own, table)))

    def _rows(self, working: Working, centre: Sequence[float], trim: int | None) -> Iterator[Row]:
        for index, parameter in enumerate(self._run.space.free):
            cells = {
                name: working[key][index] for name, key in _ROW_FIELDS.items() if working.get(key)
            }
            row = Row(parameter, working["theta"][index], **cells)
            if row.step is not None:
                row = replace(row, new_theta=round(row.theta + row.step, 6))
            if index == trim:  # it was set anew before the step too, and both moves are shown
                moved = None if row.new_theta is None else round(row.new_theta - centre[index], 6)
                row = replace(row, theta=centre[index], step=moved, note=TRIMMED)
            yield row

    def _notes(self, own: Sequence[Trial], table: IterationTable) -> Iterator[str]:
        if not np.allclose(
            [row.theta for row in table.rows], _asked(own[-1]).centre, atol=_ROUNDING
        ):
            yield "An earlier gait now looks better than the one nudged here, so theta is that one."
        if table.is_blocked:
            yield "Every step along the gradient was out of reach, or too hot or unsteady in twins."
        if table.is_turned:
            yield "The step turned from the gradient, to keep the gait in reach, cool and steady."
        if table.fate == "last":
            yield "This step leads to the best gait that was fit to keep, where the search ended."
        if table.fate != "taken":
            yield "The gradient is as it stood before the latest walk."
        if any(trial.fell for trial in own):
            yield "A fall counts as much worse than a usual walk, and halves the trust region."
        for number in sorted({trial.number for trial in own}.intersection(self._run.corrected)):
            yield f"Trial {number} was corrected. Any step before that used its earlier reading."


def _asked(trial: Trial) -> StoredProposal:
    assert trial.proposal
    return trial.proposal
