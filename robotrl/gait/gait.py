"""A gait, and the ways in which one is changed into another."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NoReturn, Self

import yaml
from pydantic import GetCoreSchemaHandler
from pydantic_core import CoreSchema, core_schema

from robotrl.gait.parameters import FORWARD, LIFTS, Parameter
from robotrl.gait.waveform import Waveform, blend

WAVEFORM = "waveform"  # its key, beside the parameters


class GaitDict(dict[str, float]):
    """A gait as scripts get it: a dict of its parameters, which also carries any waveform.

    `|`, copies and pickles keep the waveform. A plain dict is compared by the parameters alone.
    """

    waveform: Waveform | None

    def __init__(self, parameters: Any = (), waveform: Waveform | None = None) -> None:
        super().__init__(parameters)
        vars(self)["waveform"] = waveform or getattr(parameters, "waveform", None)

    def __or__(self, changes: Mapping[str, float]) -> Self:  # type: ignore[override]
        """Of two whole gaits, the second gives the waveform."""
        return type(self)({**self, **changes}, getattr(changes, "waveform", self.waveform))

    def __ror__(self, defaults: Mapping[str, float]) -> Self:  # type: ignore[override]
        return type(self)({**defaults, **self}, self.waveform)

    def __eq__(self, other: object) -> bool:
        same_waveform = self.waveform == getattr(other, "waveform", self.waveform)
        return same_waveform and super().__eq__(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (dict(self), self.waveform)

    def copy(self) -> Self:
        return type(self)(self)

    def stored(self) -> dict[str, Any]:
        """The whole gait, as JSON holds it."""
        return {**self, **({WAVEFORM: self.waveform.plain()} if self.waveform else {})}


for _dumper in (yaml.Dumper, yaml.SafeDumper):  # which know a dict only by its exact type
    _dumper.add_representer(GaitDict, _dumper.represent_dict)


class Gait(GaitDict):
    """A frozen gait. `gait | changes` makes another, and keeps all that is not changed."""

    @classmethod
    def starting(cls, parameters: Iterable[Parameter]) -> Self:
        return cls({each.name: each.start for each in parameters})

    def __missing__(self, name: str) -> float:
        return {FORWARD.name: FORWARD.start}[name]

    def __hash__(self) -> int:  # type: ignore[override]
        return hash((frozenset(self.items()), self.waveform))

    def _refuse(self, *_: object, **__: object) -> NoReturn:
        raise TypeError("A Gait is frozen. Make another with `gait | changes`.")

    __setattr__ = __setitem__ = __delitem__ = clear = pop = popitem = setdefault = update = _refuse
    __ior__ = GaitDict.__or__  # type: ignore[assignment]

    @classmethod
    def __get_pydantic_core_schema__(cls, _: type, handler: GetCoreSchemaHandler) -> CoreSchema:
        def read(given: Any, numbers: Callable[[Any], dict[str, float]]) -> Gait:
            if isinstance(given, dict) and WAVEFORM in given:
                rest = {name: value for name, value in given.items() if name != WAVEFORM}
                return cls(numbers(rest), Waveform.model_validate(given[WAVEFORM]))
            return cls(numbers(given), getattr(given, WAVEFORM, None))

        write = core_schema.plain_serializer_function_ser_schema(GaitDict.stored)
        return core_schema.no_info_wrap_validator_function(
            read, handler(dict[str, float]), serialization=write
        )

    @property
    def period_s(self) -> float:
        return self["period_s"]

    @property
    def stance_s(self) -> float:
        """How long each foot is down."""
        return self["duty"] * self["period_s"]

    @property
    def stride_m(self) -> float:
        return self["stride_m"]

    @property
    def direction(self) -> float:
        """The share of its stride that carries it forwards. Negative is backwards."""
        return self[FORWARD.name]

    @property
    def turn_share(self) -> float:
        """The share of its stride that turns it. Positive is left."""
        return self["skew"]

    @property
    def spins(self) -> bool:
        """Whether it stays on the spot."""
        return self.direction == 0

    def shaped(self, waveform: Waveform | None) -> Self:
        """With this waveform in place of its own."""
        return type(self)(dict(self), waveform)

    def going(self, direction: float) -> Self:
        return self | {FORWARD.name: direction}

    def reversed(self) -> Self:
        return self.going(-self.direction)

    def turned(self, turn_share: float) -> Self:
        return self | {"skew": turn_share}

    def on_the_spot(self, turn_share: float = 0.0) -> Self:
        return self.going(0.0).turned(turn_share)

    def eased(self, share: float) -> Self:
        """The same path over the floor, with a share of each stride."""
        return self.going(share * self.direction).turned(share * self.turn_share)

    def timed(self, period_s: float) -> Self:
        return self | {"period_s": period_s}

    def slower(self, factor: float) -> Self:
        return self.timed(factor * self.period_s)

    def gentler(self, share: float) -> Self:
        """With steps that are a share as long and as high."""
        small = self | {name: share * self[name] for name in ("stride_m", *LIFTS)}
        return small.shaped(self.waveform and self.waveform.lowered(share))

    def crawling(self) -> Self:
        """With one foot of four up at a time."""
        return self | {"duty": 0.75, "rear_phase": 0.25}

    def in_stance_of(self, other: Self) -> Self:
        """Its strides and order of footfalls, with all else from the other gait."""
        kept = "rear_phase", "stride_m", FORWARD.name, "skew"
        return other | {name: self[name] for name in kept}

    def blended(self, other: Self, share: float) -> Self:
        """The gait that lies a share of the way to the other."""
        between = {name: own + share * (other[name] - own) for name, own in self.items()}
        return type(self)(between, blend(self.waveform, other.waveform, share))

    def mirrored(self, balance_m: float) -> Self:
        """As it would be if the robot's tail were its nose. An offset of `balance_m` stays."""
        changes = {}
        for near, far in (("front", "rear"), ("rear", "front")):
            changes[f"{near}_lift_m"] = self[f"{far}_lift_m"]
            changes[f"{near}_height_m"] = self[f"{far}_height_m"]
            changes[f"{near}_offset_m"] = 2 * balance_m - self[f"{far}_offset_m"]
        return (self | changes).shaped(self.waveform and self.waveform.mirrored())

    def levelled(self, balance_m: float, lean: float = 0.0) -> Self:
        """With only this share of the differences between its front and its rear."""
        return self.mirrored(balance_m).blended(self, (1 + lean) / 2)
