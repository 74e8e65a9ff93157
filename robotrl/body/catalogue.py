"""The servo catalogue: each figure, where it comes from, and how far a real servo may be off."""

import re
from typing import NamedTuple


class Source(NamedTuple):
    """Who gave a figure, and whether they measured it."""

    is_measured: bool
    who: str


class Figure(NamedTuple):
    """A value, and the range in which a real servo's is likely to lie."""

    value: float
    low: float
    high: float
    source: Source


_RHOBAN = Source(True, "Rhoban, on a pendulum (github.com/Rhoban/bam, model m1)")
_AUKES = Source(True, "a rough fit to D. Aukes's film of one unit")
_SG90_LOG = Source(True, "a fit to one owner's log of one unit")
_SO_ARM = Source(True, "an owner (SO-ARM100, issue 134)")
_SHEET = Source(False, "the maker's or a seller's data sheet")
_OTHERS = Source(False, "other people's simulations")
_GUESS = Source(False, "robotrl's guess")

_GEAR_EFFICIENCY = 0.55  # stall torque times free speed, over the power drawn at stall
PULSE_STEP_DEG = 0.44  # of a PCA9685 at 50 Hz
_ENCODER_STEP_DEG = 0.088


def _about(value: float, low: float, high: float, source: Source) -> Figure:
    """A figure whose range is given as factors."""
    value, low, high = (float(f"{value * factor:.4g}") for factor in (1, low, high))
    return Figure(value, low, high, source)


def hobby_servo(torque_n_m: float, speed_rad_s: float) -> dict[str, Figure]:
    """The figures of a servo of which only the data sheet's torque and speed are known."""
    return {
        "stall_torque_n_m": _about(torque_n_m, 0.75, 1.2, _SHEET),
        "speed_rad_s": _about(speed_rad_s, 0.6, 1.1, _SHEET),
        "band_deg": Figure(12, 6, 30, _GUESS),
        "spin_up_s": Figure(0.025, 0.012, 0.04, _GUESS),
        "friction_n_m": _about(0.05 * torque_n_m, 0.4, 2.4, _GUESS),
        "backlash_deg": Figure(1, 0.5, 3, _GUESS),
        "delay_s": Figure(0.01, 0.005, 0.03, _GUESS),  # an SG90 took 0.026
        "stall_power_w": _about(torque_n_m * speed_rad_s / _GEAR_EFFICIENCY, 0.7, 1.4, _GUESS),
        "deadband_deg": Figure(0.3, 0.3, 0.3, _SHEET),
        "resolution_deg": Figure(PULSE_STEP_DEG, PULSE_STEP_DEG, PULSE_STEP_DEG, _SHEET),
    }


def _steps(deadband_deg: float, resolution_deg: float) -> dict[str, Figure]:
    return {
        "deadband_deg": _about(deadband_deg, 1, 1, _SHEET),
        "resolution_deg": _about(resolution_deg, 1, 1, _SHEET),
    }


_BUS = _steps(_ENCODER_STEP_DEG, _ENCODER_STEP_DEG) | {
    "delay_s": Figure(0.005, 0.002, 0.01, _GUESS),
    "backlash_deg": Figure(0.5, 0.25, 1.5, _GUESS),
}

CATALOGUE = {
    "sg90": hobby_servo(0.15, 8.7)
    | _steps(0.45, PULSE_STEP_DEG)
    | {
        "speed_rad_s": Figure(10.2, 6.5, 11, _AUKES),
        "band_deg": Figure(30, 22, 40, _AUKES),
        "spin_up_s": Figure(0.025, 0.02, 0.03, _AUKES),
        "delay_s": Figure(0.026, 0.01, 0.035, _SG90_LOG),
    },
    "mg90s": hobby_servo(0.18, 10.5),
    "es08ma": hobby_servo(0.157, 8.7),  # EMAX's ES08MA II at 4.8 V, as in Freenove's dog
    "mg996r": hobby_servo(1.08, 8.1)
    | _steps(0.36, PULSE_STEP_DEG)
    | {"stall_torque_n_m": Figure(1.08, 0.5, 1.2, _SHEET)},  # a clone held under half of it
    "hv5523mg": hobby_servo(2.1, 6.2) | _steps(0.17, PULSE_STEP_DEG),  # JX's PDI-HV5523MG, at 7.4 V
    "sf006pro": hobby_servo(0.216, 6.2)  # SunFounder's at 5 V, by its "maximum dynamic load"
    | _steps(0.54, PULSE_STEP_DEG)
    | {"stall_power_w": _about(6.0, 0.7, 1.1, _SHEET)},
    "scs0009": hobby_servo(0.23, 10.5)
    | _steps(0.33, 0.33),  # Feetech's at 6 V, as in Mini Pupper 2
    "p1s": hobby_servo(0.29, 6.1)
    | _steps(0.3, 1)
    | {
        "stall_torque_n_m": _about(0.29, 0.75, 1.2, _OTHERS),
        "speed_rad_s": Figure(6.1, 5, 15, _OTHERS),  # Petoi quotes 15
    },
    "sts3215": _BUS  # at 7.4 V
    | {
        "stall_torque_n_m": Figure(3.3, 1.9, 3.7, _RHOBAN),  # the data sheet says 1.9
        "speed_rad_s": _about(5.3, 0.85, 1.15, _RHOBAN),
        "band_deg": _about(11, 0.8, 1.25, _RHOBAN),
        "spin_up_s": _about(0.047, 0.75, 1.15, _RHOBAN),
        "friction_n_m": _about(0.052, 0.7, 3, _RHOBAN),
        "backlash_deg": Figure(1, 0.5, 1.5, _SO_ARM),
        "stall_power_w": _about(20.5, 0.8, 1.25, _RHOBAN),
    },
    "xl330": _BUS  # the M288, at 5 V
    | {
        "stall_torque_n_m": Figure(0.48, 0.42, 0.65, _RHOBAN),  # their fuller model says 0.65
        "speed_rad_s": _about(11.4, 0.85, 1.1, _RHOBAN),
        "band_deg": _about(50, 0.8, 1.1, _RHOBAN),
        "spin_up_s": Figure(0.044, 0.034, 0.05, _RHOBAN),
        "friction_n_m": _about(0.013, 0.4, 2.5, _RHOBAN),
        "stall_power_w": Figure(6.2, 5.5, 8.9, _RHOBAN),
    },
    "xl430": hobby_servo(1.4, 6.0)  # the W250, at 11.1 V
    | _BUS
    | {
        "speed_rad_s": _about(6.0, 0.85, 1.1, _SHEET),
        "band_deg": Figure(15.5, 12, 31, _SHEET),  # the XL330's is twice what its manual implies
        "stall_power_w": _about(14.4, 0.8, 1.25, _SHEET),
    },
    "lx16a": hobby_servo(1.67, 6.5) | _steps(0.24, 0.24),
}
# The position gains at which those bands hold, which are the makers' defaults.
P_GAINS = {"sts3215": 32, "xl330": 400, "xl430": 640}
MAX_P_GAINS = {"sts3215": 254, "xl330": 16383, "xl430": 16383}

# Servos that speak a protocol of their own, by how their names begin. All the rest take a pulse.
BUS_DRIVERS = {r"sts32(15|50)": "feetech", r"2?x[lcmhdw](33[05]|430|540)": "dynamixel"}
# LewanSoul's and Hiwonder's, Feetech's others, older Dynamixels, HerkuleX, Lynxmotion's.
_OTHER_BUSES = (
    r"lx\d|hx\d\d[a-z]|ht[sd]\d|(scs|sts|sms|hls)\d|sc(09|15)$|[amr]x\d\d(?!\d)|xl320|drs\d|lss"
)
_MAKERS = "dynamixel|robotis|feetech|waveshare|hiwonder|lewansoul|herkulex|towerpro|emax"


def bus_driver(model: str) -> str | None:
    """The driver that speaks this servo's protocol, if it has one and robotrl knows it."""
    return next((driver for name, driver in BUS_DRIVERS.items() if _begins(name, model)), None)


def takes_pulses(model: str) -> bool:
    return not (bus_driver(model) or _begins(_OTHER_BUSES, model))


def figures_of(model: str, torque_n_m: float, speed_rad_s: float) -> dict[str, Figure]:
    """The catalogue's figures, or else those that follow from a data sheet's two."""
    unlisted = hobby_servo(torque_n_m, speed_rad_s) | (_BUS if bus_driver(model) else {})
    return CATALOGUE.get(model, unlisted)


def plain_name(model: str) -> str:
    """A servo's name without its maker's, and without spaces or dashes."""
    name = re.sub(r"[-_ ]", "", model.lower())
    name = re.sub(f"^({_MAKERS})+(?=.)", "", name)
    return re.sub("^st(?=32)", "sts", name)  # as Waveshare sells them


def _begins(pattern: str, model: str) -> bool:
    return re.match(pattern, plain_name(model)) is not None
