"""Reads a run's trials into a table for each iteration, and does so itself for a classic rule.

No arithmetic of the rules is repeated here. A step's numbers are those that the rule recorded as it
took the step. Until then, they are what the rule's own estimate makes of the walks so far.
"""

from collections.abc import Iterator
from dataclasses import replace

from robotrl.bench.gradient_iterations import GradientIterations
from robotrl.bench.iteration_table import (
    Fate,
    IterationTable,
    Row,
    Working,
    group_note,
    probe_note,
    step_note,
    table_notes,
)
from robotrl.bench.journal.records import Trial
from robotrl.bench.journal.run import Run
from robotrl.bench.journal.specs import TuneSpec, is_own
from robotrl.bench.objectives import objective_of
from robotrl.bench.problem import model_of, score_scale_at
from robotrl.bench.scoring import Scorer
from robotrl.learn.iterations import IteratedMethod, sized
from robotrl.learn.kohl_stone import KohlStone
from robotrl.learn.lecture import Lecture
from robotrl.learn.method import Observation
from robotrl.learn.ranking import Iteration

_RULES: dict[str, type[IteratedMethod]] = {"lecture": Lecture, "kohl-stone": KohlStone}


def classic_rule(run: Run) -> type[IteratedMethod] | None:
    return _RULES.get(run.spec.method) if isinstance(run.spec, TuneSpec) else None


def is_regressed(run: Run) -> bool:
    return isinstance(run.spec, TuneSpec) and run.spec.method == "gradient"


def has_iterations(run: Run) -> bool:
    return is_regressed(run) or classic_rule(run) is not None


def follow_iterations(run: Run) -> "Iterations | GradientIterations":
    return GradientIterations(run) if is_regressed(run) else Iterations(run)


def score_meaning(run: Run) -> str:
    """What J is, such as `minus sway in deg`."""
    objective = objective_of(run)
    meaning = f"{objective.quantity} in {objective.unit}"
    meaning = meaning if objective.unit else f"the score from {objective.quantity}"
    meaning = "minus " * (objective.sign < 0) + meaning
    has_veer = any(trial.turn_rad_s is not None for trial in run.trials)
    if objective.name in ("speed", "backward", "efficiency"):
        if is_regressed(run) and model_of(Scorer.of(run)).trim:
            meaning += ", as it would be with no veer"
        elif has_veer:
            meaning += ", allowing for veer"
    return meaning + ", less a penalty for a broken limit" * bool(Scorer.of(run).limits)


def step_caps(run: Run) -> tuple[float, float]:
    """The usual step size, and the longest step."""
    rule = classic_rule(run)
    assert rule and isinstance(run.spec, TuneSpec)
    scale = score_scale_at(Scorer.of(run), run.origin)
    return rule.step_caps(rule.sizes(run.spec.wide, run.is_designed, run.spec.step), scale)


def iteration_tables(run: Run) -> list[IterationTable]:
    """Every iteration of a run, the one under way included, if its method has any."""
    return follow_iterations(run).tables() if has_iterations(run) else []


class Iterations:
    """Follows a classic run as it grows. Each trial is read once, unless a correction follows."""

    def __init__(self, run: Run) -> None:
        rule = classic_rule(run)
        assert rule and isinstance(run.spec, TuneSpec)
        self._run, self._rule, self._method = run, rule, run.spec.method
        self._basis: object = None
        self._scores: dict[int, float] = {}  # of the user's own objective, as they were read

    def tables(self, latest: int | None = None) -> list[IterationTable]:
        """The iterations in order: all of them, or only the latest few."""
        self._catch_up()
        own = list(self._history.iterations.values())[-latest if latest else 0 :]
        later = [*own[1:], None, None]
        return [self._table(each, *later[at : at + 2]) for at, each in enumerate(own)]

    def score(self, trial: Trial) -> float | None:
        """What the rule now makes of a trial that walked or fell."""
        self._catch_up()
        seen = self._observations.get(trial.number)
        return self._history.ranking().scores([seen])[0] if seen and not seen.rejected else None

    def _catch_up(self) -> None:
        run, scores = self._run, dict(self._run.scores)
        baseline = [trial.number in scores for trial in run.scored["baseline"]]
        basis = len(run.corrected), baseline, run.space
        if basis != self._basis or not self._scores.items() <= scores.items():
            self._basis, self._read, self._scorer = basis, 0, Scorer.of(run)
            start = run.space.point(run.origin)
            scale = score_scale_at(self._scorer, run.origin)
            self._history = self._rule.new_history(start, scale)
            self._trials: dict[int, list[Trial]] = {}  # by iteration, void ones too
            self._observations: dict[int, Observation] = {}  # by trial
        self._scores = scores
        for trial in run.trials[self._read :]:
            if (
                is_own(run.spec.objective)
                and trial.outcome == "walked"
                and trial.number not in scores
            ):
                break
            self._read += 1
            if trial.proposal:
                self._trials.setdefault(trial.proposal.iteration, []).append(trial)
            if run.informs_search(trial):
                self._observations[trial.number] = self._scorer.observation(trial)
                self._history.add(self._observations[trial.number])

    def _table(
        self, own: Iteration, following: Iteration | None, after: Iteration | None
    ) -> IterationTable:
        stepped = following if following and following.opening.gradient is not None else None
        memory = stepped.opening.memory if stepped else {}
        number = own.opening.iteration
        source = memory.get("from", number)
        origin = self._history.iterations.get(source, own)
        epsilon = origin.opening.memory.get("epsilon")
        estimate = self._rule.estimate(origin, self._history.ranking(), epsilon or 1)
        today, alpha = estimate.working, memory.get("alpha")
        working = self._recorded(stepped, today) if stepped else today
        probes = self._history.probes if stepped else len(own.probes)
        if not stepped and probes == self._history.probes:  # the step is known, but not yet taken
            alpha, working = sized(own, estimate, *step_caps(self._run))
        table = IterationTable(
            number,
            self._method,
            epsilon,
            tuple(self._rows(working, source, stepped, probes == self._history.probes)),
            self._fate(source, following, after),
            source,
            probes,
            self._history.probes,
            alpha,
            working.get("j"),
            working.get("walks"),
            working.get("norm") if probes == self._history.probes else None,
            working.get("is_corrected", False),
        )
        table = replace(table, notes=tuple(table_notes(table, working, today)))
        if table.fate == "under way" and self._rule is Lecture and probes < table.probes_needed:
            signs = self._rule.next_signs(own, self._run.config.seed)
            return replace(table, next_nudged=self._run.space.free[int(signs.argmax())])
        return table

    def _recorded(self, stepped: Iteration, today: Working) -> Working:
        """The working of the step that opened this iteration. Its first trial may now be void."""
        opening = stepped.opening
        for trial in reversed(self._trials[opening.iteration]):
            assert trial.proposal
            working: Working | None = trial.proposal.memory.get("working")
            if working and trial.proposal.centre == opening.centre.tolist():
                return working
        # Older runs kept the gradient, but not the scores that it came from.
        if self._rule is not Lecture or opening.gradient is None:
            return {"theta": today["theta"]}
        kept = {key: today[key] for key in ("theta", "nudge")}
        return kept | {"direction": opening.gradient.tolist()}

    def _fate(self, source: int, following: Iteration | None, after: Iteration | None) -> Fate:
        if following is None:
            return "under way" if self._is_open() else "no step"
        if following.opening.gradient is None:
            return "no step"
        next_source = after.opening.memory.get("from") if after else None
        if following.probes or next_source == following.opening.iteration:
            return "kept"
        if after:
            return "retried" if next_source == source else "lost"
        if self._run.is_searching:
            return "undecided"
        return "kept" if following.iterate is self._history.ranking().best else "lost"

    def _is_open(self) -> bool:
        """Whether the search is still iterating, rather than choosing among its best gaits."""
        latest = (trial.proposal for trial in self._run.scored["search"][-1:])
        is_final = any(each and each.memory.get("role") == "final" for each in latest)
        return self._run.is_searching and not is_final

    def _rows(
        self, working: Working, source: int, stepped: Iteration | None, is_whole: bool
    ) -> Iterator[Row]:
        probes = self._probe_numbers(source, stepped) if self._rule is Lecture else {}
        for index, parameter in enumerate(self._run.space.free):
            cell = {
                key: working[key][index]
                for key in ("nudge", "j_nudged", "adjustment", "direction", "step")
                if key in working
            }
            row = Row(parameter, working["theta"][index], probes.get(index), **cell)
            if "means" in working:
                row = replace(row, means=tuple(working["means"][index]))
            if not (is_whole or row.trial):  # the estimate takes what it does not know as 0
                row = replace(row, adjustment=None, direction=None)
            if stepped:
                row = replace(row, new_theta=float(stepped.opening.centre[index]))
            is_held = stepped is not None and index in stepped.opening.memory.get("held", ())
            notes = (
                probe_note(row, index, working) if self._rule is Lecture else group_note(row),
                step_note(row, is_held),
            )
            yield replace(row, note="; ".join(filter(None, notes)))

    def _probe_numbers(self, source: int, stepped: Iteration | None) -> dict[int, int]:
        """The trial that nudged each parameter, by the parameter's place."""
        end = self._trials[stepped.opening.iteration][0].number if stepped else self._read + 1
        return {
            index: trial.number
            for trial in self._trials.get(source, ())
            if trial.proposal and trial.number < end and trial.outcome != "void"
            for index, move in enumerate(trial.proposal.moves)
            if move
        }
