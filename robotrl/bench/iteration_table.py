"""The iterations of `lecture` and `kohl-stone` as tables, by which each step can be checked.

No arithmetic of the rules is repeated here. A step's numbers are those that the rule recorded as it
took the step. Until then, they are what the rule's own estimate makes of the walks so far.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

from robotrl.bench.objectives import objective_of
from robotrl.bench.problem import score_scale
from robotrl.bench.scoring import Scorer
from robotrl.gait.parameters import Parameter
from robotrl.journal.records import Trial
from robotrl.journal.run import Run
from robotrl.journal.specs import TuneSpec, is_own
from robotrl.learn.iterations import IteratedMethod, sized
from robotrl.learn.kohl_stone import KohlStone
from robotrl.learn.lecture import Lecture
from robotrl.learn.method import Observation
from robotrl.learn.ranking import Iteration

_RULES: dict[str, type[IteratedMethod]] = {"lecture": Lecture, "kohl-stone": KohlStone}
# A row's notes that explain why it does not simply add up, or why its score is so low.
HELD, CLIPPED = "held at the edge of what can be walked", "clipped by its bound"
FELL, REJECTED = "the probe fell", "the probe was rejected"
_ROUNDING = 2e-6  # of a point in the journal

Working = Mapping[str, Any]  # as `IteratedMethod.estimate` gives it
# What became of an iteration's step.
Fate = Literal[
    "under way",  # there is no step yet
    "no step",  # nor will there be: the search ended, or it went back to measure a gradient again
    "undecided",  # the new theta is being walked
    "kept",  # the next iteration probes around the new theta, or the search ended on it
    "retried",  # it lost, and the next iteration goes half as far along the same gradient
    "lost",  # and the search went back to its best gait
]


@dataclass(frozen=True)
class Row:
    """One parameter in one iteration. None is not known yet, or is not part of this rule.

    Theta, nudges and steps are shares of the range: `parameter.at(theta)` is in its own unit.
    """

    parameter: Parameter
    theta: float
    trial: int | None = None  # lecture: the number of its probe
    nudge: float | None = None  # lecture: as played, so it is negative if the way up was blocked
    j_nudged: float | None = None  # lecture: J(theta + nudge)
    means: tuple[float | None, ...] = (None, None, None)  # kohl-stone: of the groups -, 0 and +
    adjustment: float | None = None  # kohl-stone: A_k
    direction: float | None = None  # lecture: the difference quotient; kohl-stone: A_k / |A|
    step: float | None = None  # alpha x direction
    new_theta: float | None = None  # theta + step, unless the note says why not
    note: str = ""


@dataclass(frozen=True)
class IterationTable:
    """An iteration, up to the step that ends it. Scores are the rule's, so higher is better."""

    number: int  # as in trials.csv
    method: str
    epsilon: float | None
    rows: tuple[Row, ...]
    fate: Fate
    # The iteration that walked the probes. If it is an earlier one, this is a retry: its own gait
    # lost, so it has no probes, and it steps again from the earlier theta.
    probes_from: int
    probes: int  # walked so far
    probes_needed: int
    alpha: float | None = None  # kohl-stone calls it eta
    j: float | None = None  # lecture: J(theta)
    walks: int | None = None  # lecture: how many J(theta) is the mean of
    norm: float | None = None  # kohl-stone: |A|
    is_corrected: bool = False  # its scores are, for the battery's drift
    notes: tuple[str, ...] = ()  # sentences on its scores and its alpha
    next_nudged: Parameter | None = None  # lecture: by the next probe

    @property
    def is_retry(self) -> bool:
        return self.probes_from != self.number

    @property
    def has_step(self) -> bool:
        return self.fate not in ("under way", "no step")

    @property
    def alpha_name(self) -> str:
        return "alpha" if self.method == "lecture" else "eta"

    @property
    def outcome(self) -> str:
        """What became of the step, in a few words."""
        retried = f"lost, and retried at half of {self.alpha_name}"
        return {"retried": retried, "lost": "lost, so back to the best gait"}.get(
            self.fate, self.fate
        )


def classic_rule(run: Run) -> type[IteratedMethod] | None:
    return _RULES.get(run.spec.method) if isinstance(run.spec, TuneSpec) else None


def iteration_tables(run: Run) -> list[IterationTable]:
    """Every iteration of a classic run, the one under way included. Other runs have none."""
    return Iterations(run).tables() if classic_rule(run) else []


def score_meaning(run: Run) -> str:
    """What J is, such as `minus sway in deg`."""
    objective = objective_of(run)
    meaning = f"{objective.quantity} in {objective.unit}"
    meaning = meaning if objective.unit else f"the score from {objective.quantity}"
    meaning = "minus " * (objective.sign < 0) + meaning
    meaning += ", allowing for veer" * (objective.name in ("speed", "backward", "efficiency"))
    return meaning + ", less a penalty for a broken limit" * bool(Scorer.of(run).limits)


def step_caps(run: Run) -> tuple[float, float]:
    """The usual step size, and the longest step."""
    rule = classic_rule(run)
    assert rule and isinstance(run.spec, TuneSpec)
    start = run.space.point(run.header.start)
    scale = float(score_scale(Scorer.of(run))(start[None])[0])
    return rule.step_caps(run.spec.step or rule.default_step, scale)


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
            start = run.space.point(run.header.start)
            scale = float(score_scale(self._scorer)(start[None])[0])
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
            if trial.outcome != "void" and trial.phase != "check":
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
        table = replace(table, notes=tuple(_notes(table, working, today)))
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
                _probe_note(row, index, working) if self._rule is Lecture else _group_note(row),
                _step_note(row, is_held),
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


def _probe_note(row: Row, index: int, working: Working) -> str | None:
    if [index] in working.get("fell", ()):
        return FELL
    if [index] in working.get("rejected", ()):
        return REJECTED
    if row.nudge is None and row.direction is not None and "j" in working:
        return "no nudge could be walked"
    return "nudged down, as up is blocked" if row.nudge and row.nudge < 0 else None


def _group_note(row: Row) -> str | None:
    if row.adjustment is None:
        return None
    if not row.adjustment:
        return "0 is best" if sum(mean is not None for mean in row.means) > 1 else "one group only"
    if not row.direction:
        return "on its bound, so left out of |A|"
    return "0 stands in for an empty group" if None in (row.means[0], row.means[2]) else None


def _step_note(row: Row, is_held: bool) -> str | None:
    if is_held:
        return HELD
    if row.step is None or row.new_theta is None:
        return None
    return CLIPPED if abs(row.theta + row.step - row.new_theta) > _ROUNDING else None


def _notes(table: IterationTable, working: Working, today: Working) -> Iterator[str]:
    if "measured" not in working:
        yield "This run did not record the scores that the step used."
        return
    if table.is_retry:
        yield (
            f"The gait of iteration {table.number} lost, so this goes back to the probes of "
            f"iteration {table.probes_from}, with half of their last {table.alpha_name}."
        )
    elif table.alpha is not None and working["halvings"]:
        yield (
            f"Several steps from this theta have lost, so {table.alpha_name} is divided by "
            f"{2 ** working['halvings']}."
        )
    elif table.alpha is not None and table.alpha < working["usual_alpha"] * (1 - 1e-6):
        yield (
            f"Alpha is cut from {working['usual_alpha']:.4g}, so that the step is no longer than "
            f"{working['longest_step']:g}."
        )
    if table.is_corrected:
        yield "Scores are corrected for the battery's drift."
    if working["fall_score"] is not None:
        yield f"A fall scores {working['fall_score']:.5g}, which is below every walk."
    if working["rejected"]:
        yield f"Rejected probes are left out: {len(working['rejected'])}."
    if working["measured"] != today["measured"]:
        yield "A trial was corrected after this step, which used the scores shown here."
