"""A servo in a robot file: a catalogue model, any of whose figures the file may override."""

import math
from collections.abc import Iterable
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from robotrl.body.catalogue import CATALOGUE, MAX_P_GAINS, P_GAINS, Figure, Source, figures_of
from robotrl.errors import suggest
from robotrl.files.schema import Number, Positive, Section, Word, refuse_key

_Torque = Annotated[Positive, Field(le=50)]
_Speed = Annotated[Number, Field(ge=1, le=50)]
_Band = Annotated[Positive, Field(le=1000)]
_Lag = Annotated[Number, Field(ge=0.005, le=0.3)]
_SpinUp = Annotated[Number, Field(ge=0.005, le=0.2)]
_Friction = Annotated[Number, Field(ge=0, le=25)]
_Slack = Annotated[Number, Field(ge=0, le=5)]
_Delay = Annotated[Number, Field(ge=0, le=0.1)]
_Power = Annotated[Positive, Field(le=5000)]
_Resolution = Annotated[Positive, Field(le=5)]
_Gain = Annotated[int, Field(ge=1, le=16383)]

FROM_FILE = Source(False, "the robot file")
_OWN_DOUBT = 0.1


class ServoEntry(Section):
    """What a file says of a servo. A joint's entry with no model changes the robot's servo."""

    model: Word | None = None
    stall_torque_n_m: _Torque | None = None
    speed_rad_s: _Speed | None = None
    band_deg: _Band | None = None
    lag_s: _Lag | None = None  # another way to give the band: the time to cross it at full speed
    spin_up_s: _SpinUp | None = None
    friction_n_m: _Friction | None = None
    backlash_deg: _Slack | None = None
    delay_s: _Delay | None = None
    stall_power_w: _Power | None = None
    deadband_deg: _Slack | None = None
    resolution_deg: _Resolution | None = None
    p_gain: _Gain | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_a_name(cls, content: Any) -> Any:
        return {"model": content} if isinstance(content, str) else content

    def completed(self, otherwise: "Servo | None" = None) -> dict[str, Any]:
        """Every figure: the entry's own, then those of its model or else of `otherwise`."""
        given = self.plain()
        if self.model:
            usual = {key: figure.value for key, figure in self._listed(self.model).items()}
        elif otherwise:
            usual = otherwise.plain()
        else:
            raise refuse_key("model", "the key is missing. Add it.")
        figures: dict[str, Any] = usual | given
        if lag_s := figures.pop("lag_s", None):
            if self.band_deg:
                raise refuse_key("lag_s", "gives the band, as band_deg does. Remove one of them.")
            figures["band_deg"] = round(math.degrees(lag_s * figures["speed_rad_s"]), 2)
        if figures["stall_torque_n_m"] != usual["stall_torque_n_m"] and self.friction_n_m is None:
            figures["friction_n_m"] *= figures["stall_torque_n_m"] / usual["stall_torque_n_m"]
        if figures["friction_n_m"] > figures["stall_torque_n_m"] / 2:
            raise refuse_key("friction_n_m", "is over half the stall torque. Correct it or that.")
        if "p_gain" in figures and figures["model"] not in P_GAINS:
            raise refuse_key(
                "p_gain", f"is known only for {', '.join(P_GAINS)}. Give band_deg in its place."
            )
        if figures.get("p_gain", 0) > (most := MAX_P_GAINS.get(str(figures["model"]), 0)):
            raise refuse_key("p_gain", f"is over {most}, the most that this servo takes. Lower it.")
        return figures

    def _listed(self, model: str) -> dict[str, Figure]:
        if model in CATALOGUE:
            return CATALOGUE[model]
        if self.stall_torque_n_m is None or self.speed_rad_s is None:
            raise refuse_key(
                "model",
                f"unknown servo '{model}'. {suggest(model, CATALOGUE)} "
                "For another servo, give stall_torque_n_m and speed_rad_s.",
            )
        return figures_of(model, self.stall_torque_n_m, self.speed_rad_s)


class Servo(Section):
    """All of one servo's figures, at its usual supply voltage."""

    model: Word
    stall_torque_n_m: _Torque
    speed_rad_s: _Speed  # with no load
    band_deg: _Band  # the error at which it drives fully, at the maker's position gain
    spin_up_s: _SpinUp  # the rotor's time constant
    friction_n_m: _Friction  # dry
    backlash_deg: _Slack
    delay_s: _Delay  # from a command to its effect
    stall_power_w: _Power
    deadband_deg: _Slack  # full width
    resolution_deg: _Resolution
    p_gain: _Gain | None = None  # a bus servo's, if it is not the maker's

    @model_validator(mode="wrap")
    @classmethod
    def _from_an_entry(cls, content: Any, build: Any) -> Self:
        if isinstance(content, str | dict):
            content = ServoEntry.model_validate(content).completed()
        servo: Self = build(content)
        return servo

    @property
    def position_gain(self) -> int | None:
        """The gain that a bus servo is taken to run at, in the maker's units."""
        return self.p_gain or P_GAINS.get(self.model)

    @property
    def band_rad(self) -> float:
        """The band at that gain."""
        return math.radians(self.band_deg) * (
            P_GAINS[self.model] / self.p_gain if self.p_gain else 1
        )

    @property
    def settling_s(self) -> float:
        """How long it takes to catch up with a command that has stopped moving."""
        return self.delay_s + 3 * max(self.band_rad / self.speed_rad_s, 2 * self.spin_up_s)

    @property
    def figures(self) -> dict[str, Figure]:
        """Each figure with its source and its range. One from the robot file is little doubted."""
        listed = figures_of(self.model, self.stall_torque_n_m, self.speed_rad_s)
        figures = {}
        for key, usual in listed.items():
            value, low, high = getattr(self, key), 1 - _OWN_DOUBT, 1 + _OWN_DOUBT
            if key in ("stall_torque_n_m", "friction_n_m"):  # few can measure these
                low, high = usual.low / usual.value, usual.high / usual.value
            is_listed = math.isclose(value, usual.value, rel_tol=0.01)
            own = Figure(value, value * low, value * high, FROM_FILE)
            figures[key] = usual if is_listed else own
        return figures

    @property
    def softest(self) -> "Servo":
        """The servo that sags most, of all that this one may be."""
        figures = self.figures
        widest = {key: figures[key].high for key in ("band_deg", "backlash_deg")}
        return self.model_copy(
            update=widest | {"stall_torque_n_m": figures["stall_torque_n_m"].low}
        )


def model_names(servos: Iterable[Servo]) -> str:
    """The models among these servos, in words."""
    return " and ".join(sorted({servo.model for servo in servos}))
