"""Distances and turns as an operator types them, and the questions that ask for them."""

import math
import re
from contextlib import suppress
from typing import NamedTuple

from robotrl.bench.measure.sensor import Person
from robotrl.errors import Fell, InputError, VoidTrial
from robotrl.files.text import may_be_thousands, parse_number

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
_DEGREES = re.compile(r"°|deg(?:ree)?s?\b\.?")
_READING = re.compile(  # the distance, then a turn or a sideways distance
    rf"(?P<ahead>\D?[\d.,]*\d\s*(?:{'|'.join(sorted(UNITS_M, key=len, reverse=True))})\.?)"
    r"(?:[,;]?\s+|[,;](?!\d)|(?=[lr]))"
    r"(?P<more>.*(?:left|right|straight|°|deg|(?<![a-z])[lr](?![a-z])).*)"
)
_TIGHTEST_TURN_M = 0.02  # in radius, since no robot's feet are nearer to its middle
_SURPRISING = (0.4, 1.6)  # times the distance that earlier walks lead one to expect
_SLACK_M = 0.05


class Reading(NamedTuple):
    """How far ahead a walk ended, and how far the robot turned to the left, if that is known."""

    ahead_m: float
    turn_rad: float | None = None


def parse_distance_m(text: str) -> float:
    """Reads a distance. A bare number is in centimetres."""
    match = _DISTANCE.fullmatch(_normalised(text))
    if not match or match["unit"] not in UNITS_M:
        raise ValueError(f"'{text.strip()[:40]}' is not a distance. Type one such as 42 cm")
    if match["unit"] == "mm" and may_be_thousands(match["number"]):
        raise ValueError(f"'{match['number']}' could be thousands or not. Leave out the separator")
    return parse_number(match["number"], doubted="") * UNITS_M[match["unit"]]


def parse_turn_rad(text: str) -> float:
    """Reads `left 20`, `20 deg right`, `straight` or `0`. Left is positive."""
    words = _DEGREES.sub("", _normalised(text)).removeprefix("turned").strip()
    with suppress(ValueError):
        match _SIDE.split(words):
            case ["", side, angle] | [angle, side, ""]:
                size_rad = math.radians(abs(parse_number(angle.strip(), doubted="")))
                return size_rad if side.startswith("l") else -size_rad
            case [angle] if angle == "straight" or parse_number(angle) == 0:
                return 0.0
    raise ValueError(f"'{text.strip()[:40]}' is not a turn. Type one such as left 20 deg, or 0 deg")


def parse_reading(text: str) -> Reading:
    """Reads `42`, or with the turn `42 left 20 deg`.

    `42 left 5` is a sideways distance. A robot may slide there, so it tells nothing of the turn.
    """
    if not (match := _READING.fullmatch(_normalised(text))):
        return Reading(parse_distance_m(text))
    ahead_m, more = parse_distance_m(match["ahead"]), match["more"].strip()
    if _DEGREES.search(more) or more == "straight":
        return Reading(ahead_m, parse_turn_rad(more))
    parse_distance_m(_SIDE.sub("", more, count=1))  # nonsense is refused all the same
    return Reading(ahead_m)


def ask_reading(
    person: Person,
    question: str,
    furthest_m: float,
    expected_m: float | None = None,
    optional: bool = False,
    travels: bool = True,
    goes_back: bool = False,
) -> Reading | None:
    """Asks until the answer makes sense. Raises `Fell` or `VoidTrial` if that is the answer.

    Unless the gait `travels`, a distance of next to nothing is no surprise. If it `goes_back`, a
    distance forwards is one.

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
            _require_possible(reading.turn_rad or 0, furthest_m)
        except ValueError as error:
            _reject(person, str(error))
            continue
        typed = f"{reading.ahead_m * 100:g} cm"
        if abs(reading.ahead_m) > furthest_m:
            doubt = f"{typed} is more than its steps could cover, about {furthest_m * 100:.0f} cm"
        elif travels and 0 < abs(reading.ahead_m) < 0.01 and answer[-1].isdigit():
            doubt = f"{typed} is very little. For metres, add m"
        elif surprise := _surprise(reading.ahead_m, expected_m, goes_back):
            doubt = f"{typed} {surprise}"
            if not person.can_help:  # it is possible, so it stands
                person.say(f"{doubt}. If it is a slip, correct that trial.")
                return reading
        else:
            return reading
        if reading == doubted:
            return reading
        doubted, prompt = reading, f"Keep {typed}? (y, or the right distance)"
        person.say(f"{doubt}.")


def ask_turn_rad(person: Person, furthest_m: float) -> float | None:
    """Asks how far the robot turned. Left is positive, and an empty answer is unknown."""
    question = "How far did it turn? (deg, such as left 20 or 0; Enter if unknown)"
    while answer := person.ask(question).strip():
        _raise_outcome(answer)
        try:
            turn_rad = parse_turn_rad(answer)
            _require_possible(turn_rad, furthest_m)
        except ValueError as error:
            _reject(person, str(error))
        else:
            return turn_rad
    return None


def _require_possible(turn_rad: float, furthest_m: float) -> None:
    if abs(turn_rad) > furthest_m / _TIGHTEST_TURN_M:
        raise ValueError(f"{abs(math.degrees(turn_rad)):g} deg is more than its steps could turn")


def _normalised(text: str) -> str:
    return text.strip().lstrip("\ufeff").lower()[:_LONGEST_ANSWER]


def _raise_outcome(answer: str) -> None:
    if _normalised(answer) in FELL_WORDS:
        raise Fell("the operator saw it fall")
    if _normalised(answer) in REDO_WORDS:
        raise VoidTrial("The operator asked to redo it.")


def _surprise(distance_m: float, expected_m: float | None, goes_back: bool) -> str | None:
    if expected_m is None:
        lacks_sign = goes_back and distance_m > _SLACK_M
        return "is forwards, but it stepped backwards, which is negative" if lacks_sign else None
    low_m, high_m = sorted(factor * expected_m for factor in _SURPRISING)
    if abs(distance_m - expected_m) <= _SLACK_M or low_m <= distance_m <= high_m:
        return None
    return f"is far from the {expected_m * 100:.0f} cm or so that was expected"


def _reject(person: Person, cause: str) -> None:
    if not person.can_help:
        raise _unanswerable(cause)
    person.say(f"{cause}.")


def _unanswerable(cause: str) -> InputError:
    return InputError(
        f"Piped answer: {cause}. This walk was not recorded, and no later answer was used. Mend "
        "the answers, or type them at a terminal."
    )
