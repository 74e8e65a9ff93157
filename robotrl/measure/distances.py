"""Distances as an operator types them, and the questions that ask for them."""

import re
from typing import NamedTuple

from robotrl.errors import Fell, InputError, VoidTrial
from robotrl.files.text import may_be_thousands, parse_number
from robotrl.measure.sensor import Person

FELL_WORDS, REDO_WORDS = ("f", "fell"), ("r", "redo")  # typed in place of a distance

UNITS_M = {
    "": 0.01,
    "mm": 0.001,
    "cm": 0.01,
    "m": 1.0,
    "in": 0.0254,
    "inch": 0.0254,
    "inches": 0.0254,
    '"': 0.0254,
    "ft": 0.3048,
}
_LONGEST_ANSWER = 80
_DISTANCE = re.compile(r'(?P<number>.*?[\d.,])\s*(?P<unit>[a-z"]*)\.?')
_SIDE = re.compile(r"[,;]?\s*(left|right|(?<![a-z])[lr](?![a-z]))\s*")
_SURPRISING = (0.4, 1.6)  # times the distance that earlier walks lead one to expect
_SLACK_M = 0.05


class Reading(NamedTuple):
    """Where a walk ended, from where it began."""

    ahead_m: float
    left_m: float | None = None


def parse_distance_m(text: str) -> float:
    """Reads a distance. A bare number is in centimetres."""
    match = _DISTANCE.fullmatch(_normalised(text))
    if not match or match["unit"] not in UNITS_M:
        raise ValueError(f"'{text.strip()[:40]}' is not a distance. Type one such as 42 cm")
    if match["unit"] == "mm" and may_be_thousands(match["number"]):
        raise ValueError(f"'{match['number']}' could be thousands or not. Leave out the separator")
    return parse_number(match["number"], doubted="") * UNITS_M[match["unit"]]


def parse_sideways_m(text: str) -> float:
    """Reads `left 5`, `5 cm right` or `0`. Left is positive."""
    match _SIDE.split(_normalised(text)):
        case ["", side, distance] | [distance, side, ""] if distance:
            return abs(parse_distance_m(distance)) * (1 if side.startswith("l") else -1)
        case [distance] if distance and parse_distance_m(distance) == 0:
            return 0.0
    raise ValueError(f"'{text.strip()[:40]}' needs a side and a distance, such as left 5, or 0")


def parse_reading(text: str) -> Reading:
    """Reads `42`, or with the sideways distance `42 left 5`."""
    ahead, *sideways = _SIDE.split(_normalised(text), maxsplit=1)
    if sideways and not (ahead and sideways[1]):
        raise ValueError(f"'{text.strip()[:40]}' is not a distance. Type one such as 42 left 5")
    left_m = parse_sideways_m(" ".join(sideways)) if sideways else None
    return Reading(parse_distance_m(ahead), left_m)


def ask_reading(
    person: Person,
    question: str,
    furthest_m: float,
    expected_m: float | None = None,
    optional: bool = False,
    travels: bool = True,
) -> Reading | None:
    """Asks until the answer makes sense. Raises `Fell` or `VoidTrial` if that is the answer.

    Unless the gait `travels`, a distance of next to nothing is no surprise.

    Piped answers cannot react to a query: the next line is the next walk's. So a bad one ends
    the run, unless a `y` or `n` follows it.
    """
    prompt, doubted, doubt = f"{question} (cm, or fell, or redo)", None, ""
    while True:
        answer = person.ask(prompt).strip()
        if doubted is not None and answer.lower() in ("y", "yes"):
            return doubted
        if doubted is not None and answer.lower() in ("n", "no"):
            prompt, doubted = f"{question} (cm)", None
            continue
        if doubted is not None and not person.can_help:
            raise _unanswerable(f"{doubt}, and no line with y follows it")
        if optional and not answer:
            return None
        _raise_outcome(answer)
        try:
            reading = parse_reading(answer)
        except ValueError as error:
            _reject(person, str(error))
            continue
        typed = f"{reading.ahead_m * 100:g} cm"
        if abs(reading.ahead_m) > furthest_m:
            doubt = f"{typed} is more than its steps could cover, about {furthest_m * 100:.0f} cm"
        elif travels and 0 < abs(reading.ahead_m) < 0.01 and answer[-1].isdigit():
            doubt = f"{typed} is very little. For metres, add m"
        elif expected_m is not None and _is_surprising(reading.ahead_m, expected_m):
            doubt = f"{typed} is far from the {expected_m * 100:.0f} cm or so that was expected"
            if not person.can_help:  # it is possible, so it stands
                person.say(f"{doubt}. If it is a slip, correct that trial.")
                return reading
        else:
            return reading
        if reading == doubted:
            return reading
        doubted, prompt = reading, f"Keep {typed}? (y, or the right distance)"
        person.say(f"{doubt}.")


def ask_sideways_m(person: Person, furthest_m: float) -> float:
    """Asks how far from the centre line a walk ended. Left is positive."""
    while True:
        answer = person.ask("How far to the side did it end? (cm, such as left 5, right 5 or 0)")
        _raise_outcome(answer)
        try:
            left_m = parse_sideways_m(answer)
        except ValueError as error:
            _reject(person, str(error))
            continue
        if abs(left_m) <= furthest_m:
            return left_m
        _reject(person, f"{abs(left_m) * 100:g} cm is more than its steps could cover")


def _normalised(text: str) -> str:
    return text.strip().lstrip("\ufeff").lower()[:_LONGEST_ANSWER]


def _raise_outcome(answer: str) -> None:
    if _normalised(answer) in FELL_WORDS:
        raise Fell("the operator saw it fall")
    if _normalised(answer) in REDO_WORDS:
        raise VoidTrial("The operator asked to redo it.")


def _is_surprising(distance_m: float, expected_m: float) -> bool:
    low_m, high_m = sorted(factor * expected_m for factor in _SURPRISING)
    return abs(distance_m - expected_m) > _SLACK_M and not low_m <= distance_m <= high_m


def _reject(person: Person, cause: str) -> None:
    if not person.can_help:
        raise _unanswerable(cause)
    person.say(f"{cause}.")


def _unanswerable(cause: str) -> InputError:
    return InputError(
        f"Piped answer: {cause}. This walk was not recorded, and no later answer was used. Mend "
        "the answers, or type them at a terminal."
    )
