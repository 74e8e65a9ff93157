"""The measurements that `init` needs: their ranges, and asking for those that no flag gave."""

from functools import partial
from string import ascii_letters
from typing import Any, NamedTuple

from robotrl.bench.measure.distances import UNITS_M
from robotrl.body.catalogue import CATALOGUE
from robotrl.files.text import parse_number
from robotrl.setup.guide import Questions
from robotrl.setup.ruler import KNEES, LAYOUTS, Layout

_UNITS_KG = {"g": 0.001, "kg": 1.0, "oz": 0.02835, "lb": 0.4536}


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


def ask_for_the_rest(given: dict[str, Any]) -> dict[str, Any]:
    """Asks for whatever is None, by the flags' names. Knees are asked about with the layout."""
    person, known = Questions(), dict(given)
    if given["layout"] is None:
        kinds = {name: layout.words for name, layout in LAYOUTS.items()}
        person.tell("\n".join(f"  {name:<10} {words}" for name, words in kinds.items()))
        known["layout"] = person.choose("Which is it?", dict.fromkeys(kinds, ""))
        if not LAYOUTS[known["layout"]].sprawls:
            ways = {"": "backward"} | dict.fromkeys(KNEES, "")
            question = "Do its knees point backward, forward, inward or outward?"
            known["knees"] = known["knees"] or person.choose(question, ways) or "backward"
            question = (
                "Is each knee worked through a rod, by a servo that the thigh does not carry?"
            )
            yes_or_no = {"y": "yes", "n": "no"}
            known["linkage"] = known["linkage"] or person.choose(question, yes_or_no) == "y"
    for key in quantities(LAYOUTS[known["layout"]]):
        if known[key] is None:
            quantity = QUANTITIES[key]
            prompt = f"{quantity.question}, in {quantity.unit}:"
            known[key] = person.ask(prompt, partial(_measured, quantity))
    if known["servo"] is None:
        others = "For another, give --servo, --stall-torque-n-m and --speed-rad-s."
        person.tell(f"Servos: {', '.join(CATALOGUE)}.\n{others}")
        known["servo"] = person.choose("Which does it have?", dict.fromkeys(CATALOGUE, ""))
    return known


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
