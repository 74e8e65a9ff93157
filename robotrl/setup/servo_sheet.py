"""A servo from its name and its data sheet: the sheet's units, and figures that are unlikely."""

import math
import re

from pydantic import ValidationError

from robotrl.body.catalogue import CATALOGUE, bus_driver, plain_name, takes_pulses
from robotrl.body.servo import Servo
from robotrl.errors import InputError, suggest
from robotrl.files.text import parse_number

_TORQUES_N_M = {"nm": 1.0, "ncm": 0.01, "kgcm": 0.0980665, "kgfcm": 0.0980665}
_TORQUES_N_M |= {"ozin": 0.00706155, "ozfin": 0.00706155, "inoz": 0.00706155}
_SPEEDS_RAD_S = {"rads": 1.0, "rpm": math.tau / 60, "revmin": math.tau / 60, "degs": math.tau / 360}
_SECONDS_FOR_60_DEG = re.compile(r"(s|sec)(60(deg|degrees)?)?")
_FIGURE = re.compile(r"(?P<number>[-+]?[\d.,]+(e-?\d+)?)(?P<unit>.*)")
# Full names of the catalogue's servos. Other variants have other motors or gears.
_FULL_NAMES = re.compile(r"(xl330)m288t?|(xl430)w250t?|(es08ma)ii")

_MOST_OFF = 3  # times a listed servo's figure. A slip of the unit is ten times or more
_TORQUE_RANGE_N_M = (0.03, 7.0)  # from a 2 g servo to one of 70 kg cm
_MOST_BUS_TORQUE_N_M = 12.0
_SPEED_RANGE_RAD_S = (2.0, 25.0)
_MOST_N_M_KG = 45  # all its servos together, for each kg of a robot. A generous guess


def parse_torque_n_m(text: str, bare_unit: str = "nm") -> float:
    number, unit = _split(text, bare_unit)
    if number <= 0 or unit not in _TORQUES_N_M:
        raise _not_a("torque", text, "21.5kgcm, 300ozin or 2.1Nm")
    return _rounded(number * _TORQUES_N_M[unit])


def parse_speed_rad_s(text: str, bare_unit: str = "rads") -> float:
    number, unit = _split(text, bare_unit)
    if number > 0 and _SECONDS_FOR_60_DEG.fullmatch(unit):
        return _rounded(math.radians(60) / number)
    if number <= 0 or unit not in _SPEEDS_RAD_S:
        raise _not_a("speed", text, "0.14s/60, 70rpm or 7.5rad/s")
    return _rounded(number * _SPEEDS_RAD_S[unit])


def model_of(name: str) -> str:
    """The name under which the catalogue has this servo, if it does."""
    model = plain_name(name)
    full = _FULL_NAMES.fullmatch(model)
    return next(filter(None, full.groups())) if full else model


def choose_servo(name: str, torque_n_m: float | None, speed_rad_s: float | None) -> Servo:
    model = model_of(name)
    if model not in CATALOGUE and (torque_n_m is None or speed_rad_s is None):
        hint = f" {suggest(model, CATALOGUE)}" if takes_pulses(model) else ""
        raise InputError(
            f"--servo: '{name}' is not in the catalogue.{hint} To use it, add its data sheet's "
            "figures, such as --stall-torque-n-m 21.5kgcm --speed-rad-s 0.14s/60."
        )
    model = "sts3215" if model.startswith("sts3215") else model  # as all its variants report
    given = {"model": model, "stall_torque_n_m": torque_n_m, "speed_rad_s": speed_rad_s}
    try:
        return Servo.model_validate({k: v for k, v in given.items() if v is not None})
    except ValidationError as error:
        problem = error.errors()[0]
        flag = str(problem["loc"][0]).replace("model", "servo").replace("_", "-")
        raise InputError(f"--{flag}: {problem['msg']}. Correct it.") from error


def torque_doubt(model: str, torque_n_m: float, robot_kg_per_servo: float | None) -> str | None:
    """Why this torque is unlikely, if it is."""
    low, high = _TORQUE_RANGE_N_M
    high = _MOST_BUS_TORQUE_N_M if bus_driver(model) else high
    carried_n_m = _MOST_N_M_KG * (robot_kg_per_servo or math.inf)
    if model not in CATALOGUE and carried_n_m < torque_n_m <= high:
        return f"{_torque(torque_n_m)} is unlikely: such servos would outweigh this robot"
    return _doubt(model, "stall_torque_n_m", torque_n_m, low, high)


def speed_doubt(model: str, speed_rad_s: float) -> str | None:
    """Why this speed is unlikely, if it is."""
    return _doubt(model, "speed_rad_s", speed_rad_s, *_SPEED_RANGE_RAD_S)


def _doubt(model: str, key: str, value: float, low: float, high: float) -> str | None:
    words = _speed if key == "speed_rad_s" else _torque
    usual = f"few servos are over {words(high)}" if value > high else f"few are under {words(low)}"
    if model in CATALOGUE:
        listed = CATALOGUE[model][key].value
        low, high, usual = listed / _MOST_OFF, listed * _MOST_OFF, f"{model} has {words(listed)}"
    return None if low <= value <= high else f"{words(value)} is unlikely: {usual}"


def _torque(n_m: float) -> str:
    return f"{n_m:.3g} N m ({n_m / _TORQUES_N_M['kgcm']:.3g} kg cm)"


def _speed(rad_s: float) -> str:
    return f"{rad_s:.3g} rad/s ({math.radians(60) / rad_s:.2g} s/60 deg)"


def _split(text: str, bare_unit: str) -> tuple[float, str]:
    """The number, or 0 if there is none, and the unit without the marks between its parts."""
    if not (match := _FIGURE.fullmatch(text.strip().lower())):
        return 0, ""
    unit = re.sub(r"[\W_]", "", re.sub("[°º]", "deg", match["unit"]))
    return parse_number(match["number"]), unit or bare_unit


def _not_a(kind: str, text: str, examples: str) -> ValueError:
    return ValueError(f"'{text.strip()[:40]}' is not a {kind}. Give one such as {examples}")


def _rounded(value: float) -> float:
    return float(f"{value:.3g}")
