"""Specifications of what a run is for: one for each kind of run, tagged by its command."""

from typing import Annotated, Any, ClassVar, Literal

from pydantic import BaseModel, ConfigDict, Field

from robotrl.gait.reflex import Reflex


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


class _Spec(Part):
    """What every kind of run records, and the traits in which the kinds differ."""

    sides: ClassVar[tuple[str, str]] = ("start", "tuned")  # names of the gaits in its check
    role: ClassVar[str | None] = None  # what its other walks are called, if not by their phase
    has_baseline: ClassVar[bool] = False  # its start is walked first, and now and then again
    learns: ClassVar[bool] = False  # its search trials should get better as they go
    only_measures: ClassVar[bool] = False  # its walks are its result, and it makes no gait
    is_resumable: ClassVar[bool] = False

    objective: str = "speed"
    limits: tuple[Limit, ...] = ()
    label: str | None = None  # the user's name for the run

    @property
    def own_code(self) -> dict[str, str]:
        """The flags that named the user's own code, which a resume needs again."""
        named = self.model_dump(include={"objective", "method"})
        return {flag: name for flag, name in named.items() if is_own(name)}


class TuneSpec(_Spec):
    """A search for a better gait, and a check of it."""

    has_baseline = True
    learns = True
    is_resumable = True

    command: Literal["tune"] = "tune"
    method: str
    epsilon: float | None = None
    step: float | None = None
    rehearsed: int = 0  # trials in randomised twins
    prior: dict[str, Any] | None = None


class SteerSpec(_Spec):
    """The training of a steering reflex, and a check of it."""

    sides = ("plain", "reflex")
    role = "training"
    learns = True
    is_resumable = True

    command: Literal["steer"] = "steer"
    objective: str = "straightness"
    correction_m_per_rad: float  # that turns the twin this far in a step
    randomised: bool  # each training walk is another twin's
    out: str | None = None  # a gait file to write as well, when the run ends


class DesignedGait(Part):
    """One gait of a set, and what it did in the twin."""

    parameters: dict[str, float]
    forward_m_s: float
    left_m_s: float
    turn_rad_s: float
    power_w: float
    servo_heat: float


class GaitSetSpec(_Spec):
    """Walks that measure the gaits of a set."""

    role = "walk"
    is_resumable = True

    command: Literal["gaitset"] = "gaitset"
    columns: tuple[tuple[DesignedGait, ...], ...]
    out: str  # the set's file, written when the run ends
    grown_from: str | None = None  # the folder of its gait's run, from this run's folder


class NamedGait(Part):
    """A gait that was measured, under the name that the user gave."""

    name: str
    parameters: dict[str, float] | None = None  # None for a joint table or a built-in skill
    reflex: Reflex | None = None


class MeasuringSpec(_Spec):
    """Walks of gaits that the user named."""

    only_measures = True

    gaits: tuple[NamedGait, ...] = ()  # one for each side


class WalkSpec(MeasuringSpec):
    """Walks of one gait."""

    sides = ("walked", "")
    role = "walk"

    command: Literal["walk"] = "walk"


class CompareSpec(MeasuringSpec):
    """Walks of two gaits in turn, and a verdict on the second."""

    sides = ("first", "second")

    command: Literal["compare"] = "compare"


class ScriptSpec(_Spec):
    """Walks of whichever gaits a script asks for."""

    role = "walk"

    command: Literal["script"] = "script"


Spec = Annotated[
    TuneSpec | SteerSpec | GaitSetSpec | WalkSpec | CompareSpec | ScriptSpec,
    Field(discriminator="command"),
]
