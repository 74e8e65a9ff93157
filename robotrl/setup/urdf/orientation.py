"""Finds which way is up and which is forward, from how the legs are set on the torso."""

import re
from itertools import combinations

import numpy as np

from robotrl.body.axes import AXES, direction_across, nearest_axis
from robotrl.body.kinematics import Array
from robotrl.setup.urdf.limbs import PARALLEL, Limb
from robotrl.setup.urdf.overrides import Notes, Overrides, Unsuitable

_Z_IS_UP = 0.45  # URDF's convention, as the share of a leg's length that it takes to outweigh it
_MOST_GUESSED = 0.25  # what guessed feet can count for against it
_CENTRE_LINE = 0.2  # of the widest hip's distance from it
_NAMES = 4  # what they count for, against the logarithm of the torso's length over its width
# What a word in a name says: forward, and left.
_HINTS = {
    **dict.fromkeys(("front", "fore", "anterior"), (1, 0)),
    **dict.fromkeys(("back", "rear", "hind", "posterior"), (-1, 0)),
    **{"left": (0, 1), "right": (0, -1)},
    **{"fl": (1, 1), "lf": (1, 1), "fr": (1, -1), "rf": (1, -1)},
    **dict.fromkeys(("bl", "lb", "hl", "lh", "rl", "lr"), (-1, 1)),
    **dict.fromkeys(("br", "rb", "hr", "rh", "rr"), (-1, -1)),
    **{"lm": (0, 1), "ml": (0, 1), "rm": (0, -1), "mr": (0, -1)},
}
_INITIALS = {"l": (0, 1), "r": (0, -1), "f": (1, 0), "b": (-1, 0)}  # L may also be a link


def find_orientation(legs: list[Limb], overrides: Overrides, notes: Notes) -> Array:
    """The rotation whose rows are forward, left and up in the URDF's frame."""
    up = _parsed("--up", overrides.up) if overrides.up else _up(legs, notes)
    if overrides.forward:
        forward = _parsed("--forward", overrides.forward)
        if abs(forward @ up) > 0.5:
            raise Unsuitable(
                f"--forward {overrides.forward} is not level, since up is {in_words(up)}. "
                "Correct it, or give --up too."
            )
    else:
        forward = _front(legs, _long_axis(legs, up), up, notes)
    forward = direction_across(forward, up)
    notes.found.append(f"Forward is {in_words(forward)} and up is {in_words(up)} in the model")
    return np.array([forward, np.cross(up, forward), up])


def sprawls(leg: Limb, up: Array) -> bool:
    """Whether it strides by swinging about an upright axis, as an insect's does."""
    return bool(abs(leg.parts[0].axis @ up) > 0.7)


def sideways(legs: list[Limb], left: Array) -> Array:
    """Each hip's distance from the centre line as a share of the widest; 0 for a head or tail."""
    offsets = np.array([leg.hip @ left for leg in legs])
    offsets -= (offsets.min() + offsets.max()) / 2
    shares = offsets / max(offsets.max(), 1e-12)
    return np.where(np.abs(shares) < _CENTRE_LINE, 0, shares)


def in_words(direction: Array) -> str:
    name = nearest_axis(direction)
    exact = AXES[name] @ direction > 0.9999
    return name if exact else ",".join(f"{part + 0:g}" for part in direction.round(3))


def _parsed(flag: str, text: str) -> Array:
    word = text.strip().lower()
    for name in (word, f"+{word}"):
        if name in AXES:
            return AXES[name]
    try:
        vector = np.array([float(part) for part in word.split(",")])
    except ValueError:
        vector = np.empty(0)
    length = np.linalg.norm(vector)
    if len(vector) != 3 or not 1e-6 < length < 1e6:
        raise Unsuitable(f"{flag}: '{text}' is no direction. Write one such as +x, -y or 1,1,0.")
    unit: Array = vector / length
    return unit


def _snapped(direction: Array, within_deg: float) -> Array:
    nearest = AXES[nearest_axis(direction)]
    return nearest if nearest @ direction > np.cos(np.radians(within_deg)) else direction


def _centred_hips(legs: list[Limb]) -> Array:
    hips = np.array([leg.hip for leg in legs])
    centred: Array = hips - hips.mean(axis=0)
    return centred


def _up(legs: list[Limb], notes: Notes) -> Array:
    """The up direction: normal to the plane of the hips, and away from the feet."""
    _, spread, directions = np.linalg.svd(_centred_hips(legs))
    if spread[1] <= 0.05 * spread[0]:
        raise Unsuitable(
            "not a walker: its limbs begin in one line, as a hand's fingers do. If it is one, "
            "give --up and --legs."
        )
    normal = _snapped(directions[2], within_deg=12)
    feet = [(leg, foot) for leg in legs for foot in (leg.foot, leg.posed(leg.middle_rad)[1])]
    hanging = float(np.mean([(leg.hip - foot) @ normal / leg.length for leg, foot in feet]))
    if guessed := any(leg.foot_guess for leg in legs):
        hanging = min(max(hanging, -_MOST_GUESSED), _MOST_GUESSED)
    evidence = hanging + _Z_IS_UP * normal[2]
    if abs(evidence) < 0.15:
        raise Unsuitable(
            "not a walker, or lying on its side: its limbs do not reach down from a level "
            "torso. If it walks on them all, give the direction of its back with --up."
        )
    up: Array = normal * np.sign(evidence)
    if up[2] < PARALLEL:
        notes.guess(f"Up is {in_words(up)}, because the feet hang the other way", "--up")
    elif guessed or hanging * evidence <= 0:
        notes.guess(f"Up is {in_words(up)} by convention, though no foot shows it", "--up")
    return up


def _long_axis(legs: list[Limb], up: Array) -> Array:
    """The line of walking, without its sign."""
    if not any(sprawls(leg, up) for leg in legs):
        knees = np.array([leg.parts[-1].axis for leg in legs])
        _, spread, directions = np.linalg.svd(knees - np.outer(knees @ up, up))
        if spread[1] < 0.5 * spread[0]:
            return _snapped(np.cross(directions[0], up), within_deg=3)
    hips = _centred_hips(legs)
    hips -= np.outer(hips @ up, up)

    def score(forward: Array) -> float:
        """Favours a mirror line between the legs: as their names say, along the torso, along x."""
        left = np.cross(up, forward)
        sides = np.sign(sideways(legs, left))
        length, width = np.ptp(hips @ forward) + 1e-9, np.ptp(hips @ left) + 1e-9
        mirrored = hips - 2 * np.outer(hips @ left, left)
        mismatch = np.linalg.norm(mirrored[:, None] - hips, axis=2).min(axis=1).mean()
        unpaired = abs(sides.sum()) + (sides == 0).sum()
        shape = np.log(length / width) - 10 * mismatch / max(length, width)
        named = _NAMES * abs(_named_forward(legs, forward, up))
        return float(shape + named - unpaired + 0.25 * abs(forward[0]))

    lines = [direction_across(np.cross(a - b, up), up) for a, b in combinations(hips, 2)]
    return _snapped(max(lines, key=score), within_deg=5)


def _front(legs: list[Limb], line: Array, up: Array, notes: Notes) -> Array:
    """The forward direction, guessed from hints: a robot can walk either way along its line."""
    named = _named_forward(legs, line, up)
    knees = {_knee_side(leg, np.cross(up, line)) for leg in legs if not sprawls(leg, up)}
    if named:
        sign, reason = np.sign(named), "as the legs' names suggest"
    elif knees in ({1}, {-1}):
        sign, reason = -knees.pop(), "so that the knees point backward"
    else:
        sign = np.sign(line[np.argmax(np.abs(line) > 0.3)])
        reason = "though nothing in the file tells the front from the back"
    forward: Array = line * sign
    notes.guess(f"Forward is {in_words(forward)}, {reason}", f"--forward={in_words(-forward)}")
    return forward


def _named_forward(legs: list[Limb], line: Array, up: Array) -> float:
    """How far the legs' names agree that this is forward, from -2 to 2. It is 0 if few say."""
    positions = _centred_hips(legs) @ np.transpose([line, np.cross(up, line)])
    by_words, by_initials = (
        (np.array([_hint(leg, meanings) for leg in legs]) * np.sign(positions)).sum()
        for meanings in (_HINTS, _INITIALS)
    )
    agreement = float(by_words or by_initials) / len(legs)
    return agreement if abs(agreement) >= 0.5 else 0.0


def _hint(leg: Limb, meanings: dict[str, tuple[int, int]]) -> Array:
    names = " ".join(name for part in leg.parts for name in (part.name, *part.links))
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", names)
    votes = [meanings.get(word.lower(), (0, 0)) for word in words]
    hint: Array = np.sign(np.sum([(0, 0), *votes], axis=0))
    return hint


def _knee_side(leg: Limb, left: Array) -> int:
    """Which way the knee points in mid-range: 1 forward, -1 backward, 0 if straight."""
    knee, foot = leg.posed([0] * (len(leg.parts) - 1) + leg.middle_rad[-1:])
    bend = np.cross(knee - leg.parts[-2].origin, foot - knee) @ left
    return int(np.sign(bend)) if abs(bend) > 0.3 * leg.thigh * leg.shank else 0
