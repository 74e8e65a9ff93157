"""A tape measure: the robot walks for a set time, and the operator types how far it got."""

import re
from collections.abc import Callable

from robotrl.body.kinematics import Kinematics
from robotrl.errors import Fell, VoidTrial
from robotrl.files.text import parse_number
from robotrl.gait.pace import pace_m_s
from robotrl.hal.robot import Progress, Telemetry, Walk
from robotrl.measure.mounting import Mounted, Surroundings
from robotrl.measure.sensor import Measurement, Person, SpeedSensor

_UNITS_M = {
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
_DISTANCE = re.compile(r'(?P<number>.*?[\d.,])\s*(?P<unit>[a-z"]*)\.?')
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
MOST_OVER_PACE = 1.5  # no robot outruns its own steps by more
_SLACK_M = 0.05


def parse_distance_m(text: str) -> float:
    """A bare number is in centimetres."""
    match = _DISTANCE.fullmatch(text.strip().lstrip("\ufeff").lower()[:80])
    if not match or match["unit"] not in _UNITS_M:
        raise ValueError(f"'{text.strip()[:40]}' is not a distance. Type one such as 42 cm")
    if match["unit"] == "mm" and _THOUSANDS.fullmatch(match["number"]):
        raise ValueError(f"'{match['number']}' could be thousands or not. Leave out the separator")
    return parse_number(match["number"], doubted="") * _UNITS_M[match["unit"]]


def ask_distance_m(
    person: Person, question: str, furthest_m: float, optional: bool = False
) -> float | None:
    """Asks until the answer makes sense. Raises `Fell` or `VoidTrial` if that is the answer."""
    prompt, doubted_m = f"{question} (cm, or fell, or redo)", None
    while True:
        answer = person.ask(prompt).strip()
        if optional and not answer:
            return None
        if answer.lower() in ("f", "fell"):
            raise Fell("the operator saw it fall")
        if answer.lower() in ("r", "redo"):
            raise VoidTrial("The operator asked to redo it.")
        if doubted_m is not None and answer.lower() in ("y", "yes"):
            return doubted_m
        if doubted_m is not None and answer.lower() in ("n", "no"):
            prompt, doubted_m = f"{question} (cm)", None
            continue
        try:
            distance_m = parse_distance_m(answer)
        except ValueError as error:
            person.say(f"{error}.")
            continue
        if abs(distance_m) > furthest_m:
            doubt = f"is more than its steps could cover, about {furthest_m * 100:.0f} cm at most"
        elif 0 < abs(distance_m) < 0.01 and answer[-1].isdigit():
            doubt = "is very little. For metres, add m"
        else:
            return distance_m
        if distance_m == doubted_m:
            return distance_m
        doubted_m = distance_m
        person.say(f"{distance_m * 100:g} cm {doubt}.")
        prompt = f"Keep {distance_m * 100:g} cm? (y, or the right distance)"


def furthest_m(pace: float, stride_time_s: float) -> float:
    """Beyond this a typed distance is more likely a slip of the finger than a walk."""
    return MOST_OVER_PACE * pace * stride_time_s + _SLACK_M


class TapeSensor(SpeedSensor):
    asks_afterwards = True

    def __init__(
        self, person: Person, kinematics: Kinematics, twin_m: Callable[[], float] | None = None
    ) -> None:
        self._person, self._kinematics, self._twin_m = person, kinematics, twin_m

    def start(self, standing: Telemetry) -> None:
        self._stride_time_s = 0.0

    def observe(self, progress: Progress, walk: Walk) -> None:
        self._stride_time_s, self._walk = progress.stride_time_s, walk

    def finish(self) -> Measurement:
        if self._twin_m:
            self._person.say(f"The twin walked {self._twin_m() * 100:.1f} cm.")
        pace = pace_m_s(self._kinematics, None if self._walk.skill else self._walk.cycle)
        distance_m = ask_distance_m(
            self._person,
            "Measure, put it back on the line, then type the distance",
            furthest_m(pace, self._stride_time_s),
        )
        assert distance_m is not None
        return Measurement(distance_m / self._stride_time_s)


def mount(around: Surroundings) -> Mounted:
    return Mounted(TapeSensor(around.person, around.space.kinematics, around.twin_m))
