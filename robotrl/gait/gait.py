"""A gait, and the ways in which one is changed into another."""

from collections.abc import Iterable, Mapping
from typing import Any, NoReturn, Self

import yaml
from pydantic import GetCoreSchemaHandler
from pydantic_core import CoreSchema, core_schema

from robotrl.gait.parameters import FORWARD, LIFTS, Parameter


class GaitDict(dict[str, float]):
    """A gait as scripts get it: a dict of its parameters, which they may change."""

    def __or__(self, changes: Mapping[str, float]) -> Self:  # type: ignore[override]
        return type(self)({**self, **changes})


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
        return hash(frozenset(self.items()))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (dict(self),)

    def _refuse(self, *_: object, **__: object) -> NoReturn:
        raise TypeError("A Gait is frozen. Make another with `gait | changes`.")

    __setitem__ = __delitem__ = clear = pop = popitem = setdefault = update = _refuse
    __ior__ = GaitDict.__or__  # type: ignore[assignment]

    @classmethod
    def __get_pydantic_core_schema__(cls, _: type, handler: GetCoreSchemaHandler) -> CoreSchema:
        return core_schema.no_info_after_validator_function(cls, handler(dict[str, float]))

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
        return self | {name: share * self[name] for name in ("stride_m", *LIFTS)}

    def crawling(self) -> Self:
        """With one foot of four up at a time."""
        return self | {"duty": 0.75, "rear_phase": 0.25}

    def in_stance_of(self, other: Self) -> Self:
        """Its strides and order of footfalls, with all else from the other gait."""
        kept = "rear_phase", "stride_m", FORWARD.name, "skew"
        return other | {name: self[name] for name in kept}

    def blended(self, other: Self, share: float) -> Self:
        """The gait that lies a share of the way to the other."""
        return self | {name: own + share * (other[name] - own) for name, own in self.items()}

    def mirrored(self, balance_m: float) -> Self:
        """As it would be if the robot's tail were its nose. An offset of `balance_m` stays."""
        changes = {}
        for near, far in (("front", "rear"), ("rear", "front")):
            changes[f"{near}_lift_m"] = self[f"{far}_lift_m"]
            changes[f"{near}_height_m"] = self[f"{far}_height_m"]
            changes[f"{near}_offset_m"] = 2 * balance_m - self[f"{far}_offset_m"]
        return self | changes

    def levelled(self, balance_m: float, lean: float = 0.0) -> Self:
        """With only this share of the differences between its front and its rear."""
        return self.mirrored(balance_m).blended(self, (1 + lean) / 2)
