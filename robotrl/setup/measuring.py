"""The measurements that `init` needs: their ranges, and asking for those that no flag gave."""

from collections.abc import Callable
from difflib import get_close_matches
from functools import partial
from string import ascii_letters
from typing import Any, NamedTuple

from robotrl.bench.measure.distances import UNITS_M
from robotrl.body.catalogue import CATALOGUE, takes_pulses
from robotrl.errors import InputError
from robotrl.files.text import parse_number
from robotrl.setup.guide import Questions
from robotrl.setup.ruler import KNEES, LAYOUTS, NO_FIVE_BARS, Layout
from robotrl.setup.servo_sheet import (
    model_of,
    parse_speed_rad_s,
    parse_torque_n_m,
    speed_doubt,
    torque_doubt,
)

_UNITS_KG = {"g": 0.001, "kg": 1.0, "oz": 0.02835, "lb": 0.4536}
_YES_OR_NO = {"y": "yes", "n": "no"}
_FIGURES = {  # each one's question, how its answer is read, and an example for its flag
    "stall_torque_n_m": (
        "Its stall torque at your voltage, in kg cm (or add oz in, or N m):",
        partial(parse_torque_n_m, bare_unit="kgcm"),
        "21.5kgcm",
    ),
    "speed_rad_s": (
        "Its speed at your voltage, in seconds for 60 degrees (or add rpm):",
        partial(parse_speed_rad_s, bare_unit="s60"),
        "0.14s/60 or 70rpm",
    ),
}


class Quantity(NamedTuple):
    """Its range is in its flag's unit. A person is asked in thousandths of that."""

    question: str
    low: float
    high: float
    unit: str = "mm"


QUANTITIES = {
    "length_m": Quantity("From a front leg's first shaft to the back leg's", 0.02, 1.5),
    "width_m": Quantity("From a left leg's first shaft to the right leg's", 0.01, 1),
    "hip_m": Quantity("Outwards, from a leg's first shaft to its thigh", 0, 0.5),
    "thigh_m": Quantity("The thigh, from shaft to shaft", 0.01, 0.8),
    "shank_m": Quantity("The shank, from the knee's shaft to the tip of the foot", 0.01, 0.8),
    "mass_kg": Quantity("The whole robot's weight, with its battery", 0.03, 30, "g"),
}


def quantities(layout: Layout | None) -> list[str]:
    """The keys that a layout needs."""
    return [key for key in QUANTITIES if key != "hip_m" or not layout or layout.joints == 3]


def ask_for_the_rest(given: dict[str, Any], person: Questions) -> dict[str, Any]:
    """Asks for the sizes that are None, by the flags' names, and of knees with the layout."""
    known = dict(given)
    if given["layout"] is None:
        kinds = {name: layout.words for name, layout in LAYOUTS.items()}
        person.tell("\n".join(f"  {name:<10} {words}" for name, words in kinds.items()))
        known["layout"] = person.choose("Which is it?", dict.fromkeys(kinds, ""))
        if not LAYOUTS[known["layout"]].sprawls:
            ways = {"": "backward"} | dict.fromkeys(KNEES, "")
            question = "Do its knees point backward, forward, inward or outward?"
            known["knees"] = known["knees"] or person.choose(question, ways) or "backward"
            known["linkage"] = known["linkage"] or _has_linkage(person)
    for key in quantities(LAYOUTS[known["layout"]]):
        if known[key] is None:
            quantity = QUANTITIES[key]
            prompt = f"{quantity.question}, in {quantity.unit}:"
            known[key] = person.ask(prompt, partial(_measured, quantity))
    return known


def _has_linkage(person: Questions) -> bool:
    question = "Is each knee worked through a rod, by a servo that the thigh does not carry?"
    answer = person.choose(question, _YES_OR_NO | {"5": "two cranks share each foot"})
    if answer == "5":
        raise InputError(f"init: its legs are five-bars. {NO_FIVE_BARS}")
    return answer == "y"


def ask_for_servo(person: Questions, name: str | None) -> str:
    """Asks for a servo's name, unless it is given. One that is nearly a listed one is queried."""
    if name is None:
        person.tell(f"Servos: {', '.join(CATALOGUE)}. Or name any other, from its data sheet.")
    model = model_of(name or person.ask("Which does it have?", _servo_name))
    if model in CATALOGUE or not takes_pulses(model):
        return model
    for near in get_close_matches(model, [*filter(takes_pulses, CATALOGUE)], 1, cutoff=0.8):
        if person.choose(f"Did you mean {near}?", _YES_OR_NO) == "y":
            return near
    return model


def settle_figures(
    given: dict[str, Any], servos: int, person: Questions | None, trusted: bool
) -> dict[str, float | None]:
    """The servo's torque and speed, asked for if they are needed and queried if unlikely.

    With no person, an unlikely figure is refused unless it is `trusted`.
    """
    model, mass_kg = model_of(given["servo"]), given["mass_kg"]
    doubts: dict[str, Callable[[float], str | None]] = {
        "stall_torque_n_m": lambda n_m: torque_doubt(model, n_m, mass_kg and mass_kg / servos),
        "speed_rad_s": partial(speed_doubt, model),
    }
    if person and model not in CATALOGUE and None in (given[key] for key in _FIGURES):
        person.tell(f"{model} is not in the catalogue, so take two figures from its data sheet.")
    figures = {}
    for key, (prompt, parse, example) in _FIGURES.items():
        value = given[key]
        if value is None and person and model not in CATALOGUE:
            value = person.ask(prompt, parse)
        while value is not None and not trusted:
            doubt = doubts[key](value)
            if not doubt:
                break
            if person is None:
                raise InputError(
                    f"--{key.replace('_', '-')}: {doubt}. Give the data sheet's unit, as in "
                    f"{example}. If the figure is right, add --yes."
                )
            if person.choose(f"{doubt}. Keep it?", _YES_OR_NO) == "y":
                break
            value = person.ask(prompt, parse)
        figures[key] = value
    return figures


def ask_about_imu(person: Questions) -> bool:
    question = "Is an IMU (a tilt sensor, such as an MPU6050) fitted and wired?"
    return person.choose(question, _YES_OR_NO) == "y"


def _servo_name(answer: str) -> str:
    if not any(map(str.isalnum, answer)):
        raise ValueError("Type the name on its label, such as mg90s")
    return model_of(answer)


def parse_size(text: str, bare_unit: str) -> float:
    """Metres or kilograms, from a length or a mass. `bare_unit` is that of a number with none."""
    is_mass = bare_unit in _UNITS_KG
    units = _UNITS_KG if is_mass else UNITS_M
    number = text.strip().rstrip(ascii_letters + '"')
    unit = text.strip().removeprefix(number).lower() or bare_unit
    if not any(map(str.isdigit, number)) or unit not in units:
        kind, examples = ("mass", "450 g or 1.2 kg") if is_mass else ("length", "130 mm or 13 cm")
        raise ValueError(f"'{text.strip()[:40]}' is not a {kind}. Give one such as {examples}")
    return round(parse_number(number, ".," if unit in ("mm", "g") else ",") * units[unit], 9)


def _measured(quantity: Quantity, answer: str) -> float:
    size = parse_size(answer, quantity.unit)
    if not quantity.low <= size <= quantity.high:
        given, low, high = (f"{1000 * each:g}" for each in (size, quantity.low, quantity.high))
        unit = quantity.unit
        raise ValueError(f"{given} {unit} is out of range. Give {low} to {high} {unit}")
    return size
