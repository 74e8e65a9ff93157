"""The records of a journal. docs/formats.md describes them."""

import math
import time
from statistics import fmean
from typing import Annotated, Any, Literal

from pydantic import Field

from robotrl.bench.control.steering import ReflexSteps
from robotrl.bench.journal.specs import Design, Limit, Part, Spec
from robotrl.bench.measure.turning import long_walk_speed_m_s
from robotrl.body.description import Body, Playback
from robotrl.gait.gait import Gait
from robotrl.gait.named import Source
from robotrl.gait.parameters import Parameter
from robotrl.gait.reflex import Reflex

FORMAT_VERSION = 4
_MOST_ERROR = 0.2  # of the mean speed, in a twin that describes a robot

Phase = Literal["baseline", "design", "search", "reference", "check"]
Outcome = Literal["walked", "fell", "rejected", "void"]
BothSides = tuple[float | None, float | None]  # None for a gait that always fell


class Stamped(Part):
    """A record with the time at which it was made."""

    unix_time_s: float = Field(default_factory=lambda: round(time.time(), 3))


class BenchConfig(Part):
    """How the bench is put together."""

    robot_file: str | None = None
    port: str | None = None  # None is the twin, in this process
    world: dict[str, Any] | None = None  # of that twin
    engine: str | None = None  # of that twin. None is the twin that had stiff servos
    seed: int = 0
    measure: str = "twin"
    by_hand: bool = False  # a person takes each reading
    watches_arena: bool = False
    walk_s: float = 3.0  # between the ramps, if the runway allows
    runway_m: float | None = None
    lines_m: float | None = None  # between the stopwatch's lines
    camera_file: str | None = None
    getup: dict[str, Any] | None = None  # the policy by which it gets up after a fall
    walks_home: bool = True  # if the sensor lets it
    run_folder: str | None = None  # where the run was then, to find the files once both have moved

    @property
    def is_attended(self) -> bool:
        """Whether someone may have to press a key or type a distance."""
        return self.port is not None or self.by_hand


class Budget(Stamped):
    """A new total of trials and pairs: it was raised, or the operator finished early."""

    kind: Literal["budget"] = "budget"
    trials: int
    check_pairs: int
    may_stop: bool | None = None  # sooner, when the method expects to gain no more
    checks_again: bool | None = None  # with another gait, and no more search


class Header(Stamped):
    """A journal's first record: all that is needed to carry the run on."""

    kind: Literal["run"] = "run"
    format_version: int = FORMAT_VERSION
    spec: Spec
    simulated: bool
    config: BenchConfig
    body: Body
    playback: Playback | None = None  # as the robot reported it
    parameters: tuple[Parameter, ...]
    start: Gait
    reflex: Reflex | None = None  # the starting gait's
    source: Source | None = None  # of the starting gait
    trials: int
    check_pairs: int
    may_stop: bool | None = None
    check_is_sequential: bool | None = None  # it ends as soon as its verdict is sure


class StoredProposal(Part):
    """A method's proposal. Points run from 0 to 1 between each parameter's bounds."""

    iteration: int
    point: list[float]
    centre: list[float]
    gradient: list[float] | None = None
    gradient_sd: list[float] | None = None
    memory: dict[str, Any] = Field(default_factory=dict)

    @property
    def moves(self) -> list[float]:
        """How far each parameter is nudged from the centre."""
        return [place - centre for place, centre in zip(self.point, self.centre, strict=True)]


class Trial(Stamped):
    """One attempt to walk: what came of it, which gait it was, and why that one."""

    kind: Literal["trial"] = "trial"

    # What came of it, as the bench found.
    outcome: Outcome
    speed_m_s: float = 0.0
    reason: str | None = None  # for any outcome but walked
    heading_drift_rad: float | None = None
    turn_rad_s: float | None = None  # at full stride; left is positive
    sway_rad: float | None = None  # RMS of roll and pitch about their means
    power_w: float | None = None  # of all the servos
    servo_heat: float | None = None  # of the worst servo, where 1 is what it can sustain
    estimated: tuple[str, ...] = ()  # metrics that come from the servo model, not from a sensor
    stride_time_s: float = 0.0  # ramps count by their share of the full stride
    robot_time_s: float = 0.0  # on its feet
    battery_v: float | None = None  # at rest, beforehand
    max_tilt_rad: float | None = None
    temperature_c: float | None = None
    link_loss: float | None = None
    tracking_rms_rad: list[float] | None = None  # for each joint, measured against commanded
    table_deg: list[list[float]] | None = None  # if the robot plays whole frames of a table

    # Its place in a run, which the session fills in.
    number: int = 0  # from 1, counting every attempt
    phase: Phase = "search"
    side: int = 0  # in a check, 0 is the start, or an existing gait, and 1 the tuned gait
    gait: Gait | None = None  # as played; None for a joint table or a built-in skill
    battery: int = 0
    battery_walks: int = 0
    proposal: StoredProposal | None = None
    reflex: Reflex | None = None  # if one steered the walk
    steps: ReflexSteps | None = None

    @property
    def sensed(self) -> dict[str, float | None]:
        """The metrics that are not estimates."""
        return {name: value for name, value in self.metrics.items() if name not in self.estimated}

    @property
    def metrics(self) -> dict[str, float | None]:
        """What objectives and limits are made of, in users' units. None is unknown."""
        return {
            "speed_m_s": self.speed_m_s,
            "turn_deg_s": None if self.turn_rad_s is None else math.degrees(self.turn_rad_s),
            "sway_deg": None if self.sway_rad is None else math.degrees(self.sway_rad),
            "power_w": self.power_w,
            "servo_heat": self.servo_heat,
        }

    @property
    def long_walk_m_s(self) -> float:
        """The speed along the starting heading on a long walk. With no known veer, as measured."""
        return long_walk_speed_m_s(self.speed_m_s, self.turn_rad_s or 0.0, self.stride_time_s)

    @property
    def played(self) -> Gait:
        """Its gait, where that cannot be a table or a skill."""
        assert self.gait
        return self.gait

    @property
    def fell(self) -> bool:
        return self.outcome == "fell"

    @property
    def rejected(self) -> bool:
        return self.outcome == "rejected"


class Correction(Stamped):
    """The operator's correction of an earlier trial's outcome or speed."""

    kind: Literal["correction"] = "correction"
    number: int
    outcome: Outcome
    speed_m_s: float = 0.0
    turn_rad_s: float | None = None  # None keeps the trial's


class BatteryChange(Stamped):
    """A swap or a break, after which the charge has nothing to do with what came before."""

    kind: Literal["battery"] = "battery"
    cause: Literal["swap", "resume"]


class Reconfiguration(Stamped):
    """A change of port, runway, folder or robot file, made when the run was resumed."""

    kind: Literal["refit"] = "refit"
    config: BenchConfig
    body: Body | None = None  # if it changed


class Scores(Stamped):
    """Scores from the user's own objective, stored so that a report needs no code."""

    kind: Literal["scores"] = "scores"
    values: dict[int, float]  # by trial number


class Recommendation(Stamped):
    """The gait that a search ended on, in a run that has no check to walk it."""

    kind: Literal["recommendation"] = "recommendation"
    gait: Gait


class Redesign(Stamped):
    """The run's designs from now on, in twins that were fitted to the robot's walks."""

    kind: Literal["redesign"] = "redesign"
    designs: tuple[Design, ...]  # the start, the new ones, and then those that were walked


class Choice(Stamped):
    """The design that the search is to begin from."""

    kind: Literal["choice"] = "choice"
    design: int  # its place among the run's designs, where 0 is the start
    gait: Gait


class Upgrade(Stamped):
    """A mark that the records after it are of a newer format than the header's."""

    kind: Literal["upgrade"] = "upgrade"
    format_version: int = FORMAT_VERSION


class Notice(Stamped):
    """Something that the user was told."""

    kind: Literal["notice"] = "notice"
    text: str
    is_dead_end: bool | None = None  # it stopped the run, and would stop a resumed one


class CheckedLimit(Limit):
    """A limit, and how the second gait of a check did against it."""

    mean: float | None = None  # None if it never walked
    met: bool


class Comparison(Stamped):
    """The end of a check: the second gait against the first."""

    kind: Literal["comparison"] = "comparison"
    pairs: int
    falls: tuple[int, int]
    values: tuple[float, float]  # means, in the objective's own terms
    gain_interval: tuple[float, float]  # 95%, in those terms; positive is better
    verdict: str
    speeds_m_s: tuple[float, float]  # whatever the objective, with falls as 0
    gain_interval_m_s: tuple[float, float]
    ratio: float | None = None  # the second value over the first, where that means something
    ratio_interval: tuple[float, float | None] | None = None  # 95%. It may have no upper end
    limits: tuple[CheckedLimit, ...] = ()
    # What it rests on. Each is the mean over a gait's walks, falls aside.
    measured_m_s: BothSides | None = None  # before the allowance for veering
    metrics: tuple[dict[str, float | None], dict[str, float | None]] | None = None
    walks_s: BothSides | None = None  # with ramps by their share of the full stride
    veers_rad_s: BothSides | None = None  # sizes, if every walk showed one


class RobustnessEstimate(Stamped):
    """How a dry run's gait did in twins with all the servos and floors that its robot may have."""

    kind: Literal["outlook"] = "outlook"
    gait: Gait
    values: tuple[float, float]  # 5% to 95%, in the objective's terms; speeds for the user's own
    twins: int
    falls: int


class Predictions(Stamped):
    """Speeds of walked gaits, and what twins that were not fitted to those gaits predicted."""

    kind: Literal["predictions"] = "predictions"
    measured_m_s: list[float]
    before_m_s: list[float]  # by the robot file's own twin
    after_m_s: list[float] | None = None  # by one fitted to the run's other walks

    @property
    def best_m_s(self) -> list[float]:
        return self.after_m_s or self.before_m_s

    @property
    def mean_speed_m_s(self) -> float:
        return fmean(map(abs, self.measured_m_s))

    @property
    def describe_robot(self) -> bool:
        return self.error_m_s(self.best_m_s) <= _MOST_ERROR * self.mean_speed_m_s

    def error_m_s(self, predicted_m_s: list[float]) -> float:
        """The mean size of the errors."""
        return fmean(abs(a - b) for a, b in zip(predicted_m_s, self.measured_m_s, strict=True))


Event = (
    Trial
    | RobustnessEstimate
    | Predictions
    | Scores
    | Recommendation
    | Redesign
    | Choice
    | Correction
    | Budget
    | BatteryChange
    | Reconfiguration
    | Upgrade
    | Notice
    | Comparison
)
Record = Annotated[Header | Event, Field(discriminator="kind")]
