"""Servo figures. Stall torque is a brief peak, and clones vary widely."""

from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from robotrl.errors import suggest
from robotrl.files.schema import Number, Positive, Section, Word, refuse_key

_FIGURES = ("stall_torque_n_m", "speed_rad_s", "lag_s", "deadband_deg", "resolution_deg")

# Torque and speed are the makers' or sellers' figures at the usual supply voltage; the P1S's come
# from third-party simulations. A PCA9685 tick at 50 Hz is 0.44 degrees. Lags are estimates.
CATALOGUE = {
    "sg90": (0.15, 8.7, 0.03, 0.45, 0.44),
    "mg90s": (0.18, 10.5, 0.03, 0.3, 0.44),
    "mg996r": (1.08, 8.1, 0.04, 0.36, 0.44),
    "p1s": (0.29, 6.1, 0.03, 0.3, 1.0),
    "sts3215": (1.86, 5.3, 0.04, 0.088, 0.088),
    "xl330": (0.52, 10.8, 0.03, 0.088, 0.088),
    "xl430": (1.4, 6.0, 0.04, 0.088, 0.088),
    "lx16a": (1.67, 6.5, 0.04, 0.24, 0.24),
}
# Servos that speak a protocol of their own, and its driver. All the rest take a pulse.
BUS_DRIVERS = {"sts3215": "feetech", "xl330": "dynamixel", "xl430": "dynamixel"}
NO_DRIVER = ("lx16a",)  # a protocol of their own, which robotrl does not speak

# Heat goes with the square of torque: this allows a quarter of a stalled servo's.
MAX_RMS_TORQUE = 0.5
# Assumed for every servo, from the currents on hobby servos' data sheets.
_GEAR_EFFICIENCY = 0.55  # stall torque times free speed, over the power drawn at stall
_FREE_CURRENT = 0.1  # of the stall current, to turn the motor and gears with no load
_IDLE_POWER = 0.015  # of the stall power, for the electronics
_CREEP = 0.02  # of the free speed; slower than this, friction has not set in fully


def servo_heat(loads: NDArray[np.float64]) -> NDArray[np.float64]:
    """Each servo's heating, where 1 is what it can sustain. Rows of `loads` are moments."""
    heat: NDArray[np.float64] = np.square(loads).mean(axis=0) / MAX_RMS_TORQUE**2
    return heat


class Servo(Section):
    """A catalogue model, any of whose figures the file may override."""

    model: Word
    stall_torque_n_m: Annotated[Positive, Field(le=50)]
    speed_rad_s: Annotated[Number, Field(ge=1, le=50)]  # with no load
    lag_s: Annotated[Number, Field(ge=0.005, le=0.3)]
    deadband_deg: Annotated[Number, Field(ge=0, le=5)]  # full width
    resolution_deg: Annotated[Positive, Field(le=5)]

    @property
    def stall_power_w(self) -> float:
        return self.stall_torque_n_m * self.speed_rad_s / _GEAR_EFFICIENCY

    def power_w(
        self, loads: NDArray[np.float64], speeds_rad_s: NDArray[np.float64]
    ) -> NDArray[np.float64]:
        """The power drawn from the supply. `loads` are signed shares of the stall torque.

        A servo that is driven by its load brakes, and gives nothing back.
        """
        speeds = speeds_rad_s / self.speed_rad_s
        currents = loads + _FREE_CURRENT * np.tanh(speeds / _CREEP)
        return self.stall_power_w * (_IDLE_POWER + np.maximum(currents * (currents + speeds), 0))

    @model_validator(mode="before")
    @classmethod
    def _fill_from_catalogue(cls, content: Any) -> Any:
        if isinstance(content, str):
            content = {"model": content}
        if not isinstance(content, dict) or not isinstance(content.get("model"), str):
            return content
        model = content["model"].lower()
        if model in CATALOGUE:
            return dict(zip(_FIGURES, CATALOGUE[model], strict=True)) | content
        if not content.keys() >= set(_FIGURES):
            raise refuse_key(
                "model",
                f"unknown servo '{model}'. {suggest(model, CATALOGUE)} "
                f"For another servo, give {', '.join(_FIGURES)}.",
            )
        return content
