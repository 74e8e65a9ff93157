"""The kinds of run: what each records, its traits, and the functions that are its own.

A new kind is a subclass of `RunKind`, entered in `Spec`.
"""

from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from robotrl.gait.cycle import Cycle
from robotrl.gait.gait import Gait
from robotrl.gait.named import NamedGait, Source
from robotrl.gait.reflex import Reflex
from robotrl.learn.prior import Prior, Twins


class Part(BaseModel):
    """A part of a journal's record: frozen, finite, and with no unknown fields."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Limit(Part):
    """A bound on a metric, which the kept gait must meet."""

    metric: str
    relation: Literal[">=", "<="]
    bound: float

    def __str__(self) -> str:
        return f"{self.metric}{self.relation}{self.bound:.4g}"


def is_own(name: str) -> bool:
    """Whether an objective or method is the user's own. Its name is only ever a label."""
    return ":" in name


class MeasuredGait(Part):
    """A gait that was measured, under the name that the user gave."""

    name: str
    parameters: Gait | None = None  # None for a joint table or a built-in skill
    reflex: Reflex | None = None


class ExistingGait(MeasuredGait):
    """The owner's gait, whole, so that a run can walk it when its file has gone."""

    table_rad: list[list[float]] | None = None  # the evenly spaced poses of a joint table
    period_s: float | None = None  # of that table
    skill: str | None = None
    source: Source | None = None

    def named(self, start: Gait) -> NamedGait:
        """As a bench walks it. The start stands in for the parameters of a table or a skill."""
        rows, period_s = self.table_rad, self.period_s
        table = Cycle(np.array(rows), period_s) if rows and period_s else None
        return NamedGait(
            "existing", self.parameters or start, table, self.skill, reflex=self.reflex
        )


class RunKind(Part):
    """What every kind of run records, and the traits in which the kinds differ.

    Functions are named by string, as the layers above this one hold them.
    """

    heading: ClassVar[str] = "Run"  # of its report
    sides: ClassVar[tuple[str, str]] = ("start", "tuned")  # names of the gaits in its check
    role: ClassVar[str | None] = None  # what its other walks are called, if not by their phase
    has_baseline: ClassVar[bool] = False  # its start is walked first, and now and then again
    learns: ClassVar[bool] = False  # its search trials should get better as they go
    only_measures: ClassVar[bool] = False  # its walks are its result, and it makes no gait
    has_objective: ClassVar[bool] = True  # else its speed is given as it was measured
    has_check: ClassVar[bool] = True  # it ends in a verdict on two gaits
    tunes_gait: ClassVar[bool] = False
    trains_reflex: ClassVar[bool] = False
    makes_set: ClassVar[bool] = False

    # From the run to what `--json` prints, and to the lines that tell how it ended.
    summary: ClassVar[str] = "robotrl.bench.results:tune_summary"
    ending: ClassVar[str] = "robotrl.ui.wording:search_lines"
    # From the run to whether nothing is left to walk.
    is_finished: ClassVar[str] = "robotrl.bench.check:has_verdict"
    # From the bench, the run and the user's own method to a `Plan`. Without it, no resume.
    resumed_plan: ClassVar[str | None] = None
    # Takes the specification, a new total of trials and the search space. Refuses too few.
    require_trials: ClassVar[str | None] = None
    # Takes the run, its folder and the operator. Writes a file that is this kind's alone.
    last_write: ClassVar[str | None] = None

    objective: str = "speed"
    limits: tuple[Limit, ...] = ()
    label: str | None = None  # the user's name for the run
    against: ExistingGait | None = None  # takes the start's place in the check

    @property
    def is_resumable(self) -> bool:
        return self.resumed_plan is not None

    @property
    def own_code(self) -> dict[str, str]:
        """The flags that named the user's own code, which a resume needs again."""
        named = self.model_dump(include={"objective", "method"})
        return {flag: name for flag, name in named.items() if is_own(name)}


class Design(Part):
    """A gait for the robot to try, and its walks in the twins."""

    name: str
    gait: Gait
    twins: Twins  # its own walks first, then those of a nudge of each parameter


class TuneSpec(RunKind):
    """A search for a better gait, and a check of it."""

    heading = "Gait tuning"
    has_baseline = True
    learns = True
    tunes_gait = True
    resumed_plan = "robotrl.tuning.command:resumed_plan"
    require_trials = "robotrl.tuning.command:require_enough_trials"

    command: Literal["tune"] = "tune"
    method: str
    epsilon: float | None = None
    step: float | None = None
    wide: bool = False  # whether the bounds were widened, which the default sizes follow
    rehearsed: int = 0  # walks in twins
    designs: tuple[Design, ...] | None = None  # the start, then those that beat it
    prior: Prior | None = None


class SteerSpec(RunKind):
    """The training of a steering reflex, and a check of it."""

    heading = "Steering"
    sides = ("plain", "reflex")
    role = "training"
    learns = True
    trains_reflex = True
    summary = "robotrl.bench.results:steer_summary"
    resumed_plan = "robotrl.driving.steer.command:plan"
    last_write = "robotrl.driving.steer.output:write_steered"

    command: Literal["steer"] = "steer"
    objective: str = "straightness"
    correction_m_per_rad: float  # that turns the twin this far in a step
    randomised: bool  # each training walk is another twin's
    out: str | None = None  # a gait file to write as well, when the run ends


class DesignedGait(Part):
    """One gait of a set, and what it did in the twin."""

    parameters: Gait
    forward_m_s: float
    left_m_s: float
    turn_rad_s: float
    power_w: float
    servo_heat: float


class GaitSetSpec(RunKind):
    """Walks that measure the gaits of a set."""

    heading = "Gait set"
    role = "walk"
    has_check = False
    makes_set = True
    summary = "robotrl.bench.results:set_summary"
    ending = "robotrl.ui.wording:set_lines"
    is_finished = "robotrl.bench.set_survey:is_surveyed"
    resumed_plan = "robotrl.driving.gaitset.command:resumed_plan"
    last_write = "robotrl.driving.gaitset.output:write_set"

    command: Literal["gaitset"] = "gaitset"
    columns: tuple[tuple[DesignedGait, ...], ...]
    out: str  # the set's file, written when the run ends


class MeasuringSpec(RunKind):
    """Walks of gaits that the user named."""

    only_measures = True

    gaits: tuple[MeasuredGait, ...] = ()  # one for each side


class WalkSpec(MeasuringSpec):
    """Walks of one gait."""

    heading = "Walk"
    sides = ("walked", "")
    role = "walk"
    has_objective = False
    has_check = False
    summary = "robotrl.bench.results:walk_summary"
    ending = "robotrl.ui.wording:walk_lines"

    command: Literal["walk"] = "walk"


class CompareSpec(MeasuringSpec):
    """Walks of two gaits in turn, and a verdict on the second."""

    heading = "Comparison"
    sides = ("first", "second")
    summary = "robotrl.bench.results:compare_summary"
    ending = "robotrl.ui.wording:compare_lines"

    command: Literal["compare"] = "compare"


class ScriptSpec(RunKind):
    """Walks of whichever gaits a script asks for."""

    heading = "Script"
    role = "walk"

    command: Literal["script"] = "script"


Spec = Annotated[
    TuneSpec | SteerSpec | GaitSetSpec | WalkSpec | CompareSpec | ScriptSpec,
    Field(discriminator="command"),
]
