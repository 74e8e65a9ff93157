"""An iteration of a finite-difference method as a table, by which its step can be followed."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from robotrl.gait.parameters import Parameter

# A row's notes that explain why it does not simply add up, or why its score is so low.
HELD, CLIPPED = "held at the edge of what can be walked", "clipped by its bound"
FELL, REJECTED = "the probe fell", "the probe was rejected"
TRIMMED = "set to cancel the veer, not stepped"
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
    "taken",  # gradient: a new theta is never walked as it is, so no walk judges the step alone
    "last",  # gradient: the search ended on the new theta
]


class Perturbation(NamedTuple):
    """One trial of `gradient`: how far it nudged each parameter, and what it measured."""

    trial: int
    nudges: tuple[float, ...]
    j: float | None  # None unless it walked
    outcome: str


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
    direction: float | None = None  # the gradient or its difference quotient; kohl-stone: A_k / |A|
    doubt: float | None = None  # gradient: the standard deviation of that
    twins: float | None = None  # gradient: the twins' own, if there was a design
    from_robot: float | None = None  # gradient: the share of the doubt that the walks removed
    step: float | None = None  # of a classic rule, alpha x direction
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
    j: float | None = None  # lecture, and gradient by its regression: J(theta)
    walks: int | None = None  # lecture: how many J(theta) is the mean of
    norm: float | None = None  # kohl-stone: |A|
    is_corrected: bool = False  # its scores are, for the battery's drift
    notes: tuple[str, ...] = ()  # sentences on its scores and its alpha
    next_nudged: Parameter | None = None  # lecture: by the next probe
    perturbations: tuple[Perturbation, ...] = ()  # gradient: its trials
    trust: float | None = None  # gradient: the longest step that it could have taken

    @property
    def is_retry(self) -> bool:
        return self.probes_from != self.number

    @property
    def has_probes(self) -> bool:
        """Whether it did more than walk its own theta."""
        return bool(self.probes) or self.has_step

    @property
    def has_step(self) -> bool:
        return self.fate not in ("under way", "no step")

    @property
    def is_blocked(self) -> bool:
        """Whether `gradient` could move nothing but the trim."""
        return self.fate == "taken" and not any(row.step for row in self.rows if not row.note)

    @property
    def is_turned(self) -> bool:
        """Whether `gradient` moved a parameter against its slope, as only a limit makes it."""
        stepped = (row for row in self.rows if self.fate == "taken" and not row.note)
        return any((row.step or 0) * (row.direction or 0) < 0 for row in stepped)

    @property
    def alpha_name(self) -> str:
        return "alpha" if self.method == "lecture" else "eta"

    @property
    def outcome(self) -> str:
        """What became of the step, in a few words."""
        if self.is_blocked:
            return "blocked"
        retried = f"lost, and retried at half of {self.alpha_name}"
        return {"retried": retried, "lost": "lost, so back to the best gait"}.get(
            self.fate, self.fate
        )


def probe_note(row: Row, index: int, working: Working) -> str | None:
    if [index] in working.get("fell", ()):
        return FELL
    if [index] in working.get("rejected", ()):
        return REJECTED
    if row.nudge is None and row.direction is not None and "j" in working:
        return "no nudge could be walked"
    return "nudged down, as up is blocked" if row.nudge and row.nudge < 0 else None


def group_note(row: Row) -> str | None:
    if row.adjustment is None:
        return None
    if not row.adjustment:
        return "0 is best" if sum(mean is not None for mean in row.means) > 1 else "one group only"
    if not row.direction:
        return "on its bound, so left out of |A|"
    return "0 stands in for an empty group" if None in (row.means[0], row.means[2]) else None


def step_note(row: Row, is_held: bool) -> str | None:
    if is_held:
        return HELD
    if row.step is None or row.new_theta is None:
        return None
    return CLIPPED if abs(row.theta + row.step - row.new_theta) > _ROUNDING else None


def table_notes(table: IterationTable, working: Working, today: Working) -> Iterator[str]:
    if "measured" not in working:
        yield "This run did not record the scores that the step used."
        return
    if table.is_retry:
        yield (
            "The last step lost, so this goes back to the probes of "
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
    if table.probes and table.walks == 0:
        yield "No walk of theta counts, so J(theta) is unknown and each quotient is taken as 0."
    if table.is_corrected:
        yield "Scores are corrected for the battery's drift."
    if working["fall_score"] is not None:
        yield f"A fall scores {working['fall_score']:.5g}, which is below every walk."
    if working["rejected"]:
        yield f"Rejected probes are left out: {len(working['rejected'])}."
    if working["measured"] != today["measured"]:
        yield "A trial was corrected after this step, which used the scores shown here."
