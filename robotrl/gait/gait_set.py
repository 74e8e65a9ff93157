"""A gait set: a few gaits with known motions, and the blend of them that gives any other.

The anchors stand in columns, from the hardest right turn to the hardest left, and each column
runs from the fastest backwards to the fastest forwards. A command is found by two linear
interpolations: along each column to its speed, then across the columns to its turn. So at most
four joint tables are blended, which a small microcontroller can do too.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from robotrl.body.kinematics import Array
from robotrl.gait.cycle import Cycle
from robotrl.gait.gait import Gait


class Command(NamedTuple):
    """A motion of the body. The default is to stand still."""

    forward_m_s: float = 0.0  # along its own heading
    turn_rad_s: float = 0.0  # left is positive

    def scaled(self, share: float) -> "Command":
        """The same path, at a share of the pace."""
        return Command(share * self.forward_m_s, share * self.turn_rad_s)


@dataclass(frozen=True, eq=False)
class Anchor:
    """One gait of a set, and what it does."""

    forward_m_s: float
    turn_rad_s: float
    parameters: Gait
    cycle: Cycle
    servo_heat: float | None = None  # of the worst servo, where 1 is what it can sustain
    power_w: float | None = None


Weights = list[tuple[Anchor, float]]  # that add up to 1


@dataclass(frozen=True, eq=False)
class Blend(Cycle):
    """A cycle from a gait set."""

    gait_set: "GaitSet"
    motion: Command  # that is expected of it: the command, or the nearest that the set can do
    servo_heat: float


@dataclass(frozen=True, eq=False)
class GaitSet:
    """Turns a command into a cycle. The anchors' legs must step in the same order."""

    columns: tuple[tuple[Anchor, ...], ...]

    @property
    def anchors(self) -> list[Anchor]:
        return [anchor for column in self.columns for anchor in column]

    @cached_property
    def forward_limits_m_s(self) -> tuple[float, float]:
        speeds = [anchor.forward_m_s for anchor in self.anchors]
        return min(speeds), max(speeds)

    @cached_property
    def top(self) -> Command:
        """The most speed, and the most turn, either way."""
        turns_rad_s = (abs(anchor.turn_rad_s) for anchor in self.anchors)
        return Command(max(map(abs, self.forward_limits_m_s)), max(turns_rad_s))

    def turn_limits_rad_s(self) -> tuple[float, float]:
        """The hardest right and left turns. At speed, the robot may slow down to make them."""
        turns = self.turns_rad_s(0.0)
        return turns[0], turns[-1]

    def turns_rad_s(self, forward_m_s: float) -> list[float]:
        """Each column's turn at this speed."""
        return [_motion(_along(column, forward_m_s)).turn_rad_s for column in self.columns]

    def weights(self, forward_m_s: float, turn_rad_s: float) -> Weights:
        """The anchors' shares in a command. Past the end of a column or a row, the end serves."""
        return [
            (anchor, share * weight)
            for place, share in _between(self.turns_rad_s(forward_m_s), turn_rad_s)
            for anchor, weight in _along(self.columns[place], forward_m_s)
        ]

    def at_shares(self, forward: float, turn: float) -> Command:
        """The command of a stick, whose axes run from -1 to 1."""
        (slowest, fastest), (right, left) = self.forward_limits_m_s, self.turn_limits_rad_s()
        return Command(
            forward * max(fastest if forward > 0 else -slowest, 0),
            turn * max(left if turn > 0 else -right, 0),
        )

    def motion(self, forward_m_s: float, turn_rad_s: float) -> Command:
        """The command itself, or the nearest that the set can do."""
        return _motion(self.weights(forward_m_s, turn_rad_s))

    def cycle(self, forward_m_s: float, turn_rad_s: float) -> Blend:
        """Blends the tables frame by frame. Cadences are blended, since speed goes with them."""
        weights = self.weights(forward_m_s, turn_rad_s)
        first, *others = (weight * self._tables[anchor] for anchor, weight in weights)
        cadence_hz = sum(weight / anchor.cycle.period_s for anchor, weight in weights)
        heat = sum(weight * (anchor.servo_heat or 0.0) for anchor, weight in weights)
        return Blend(sum(others, first), round(1 / cadence_hz, 9), self, _motion(weights), heat)

    def probes(self) -> Iterator[Command]:
        """The commands that stand for all: at each anchor, and halfway between neighbours."""
        seen = set()
        for place, column in enumerate(self.columns):
            for forward_m_s in _with_middles([anchor.forward_m_s for anchor in column]):
                turns = self.turns_rad_s(forward_m_s)[place : place + 2]
                for turn_rad_s in _with_middles(turns)[:2]:
                    if (command := Command(forward_m_s, turn_rad_s)) not in seen:
                        seen.add(command)
                        yield command

    def no_cooler_than(self, heat_of: Callable[[Cycle], float]) -> "GaitSet":
        """The set with each anchor's heat raised to this estimate, if that is higher."""

        def raised(anchor: Anchor) -> Anchor:
            return replace(anchor, servo_heat=max(anchor.servo_heat or 0.0, heat_of(anchor.cycle)))

        return GaitSet(tuple(tuple(map(raised, column)) for column in self.columns))

    def fault(self) -> str | None:
        """Why commands cannot be looked up in it, if there is a reason."""
        for number, column in enumerate(self.columns, 1):
            if not _rises([anchor.forward_m_s for anchor in column]):
                return f"forward_m_s must rise down column {number}"
        for anchor in self.anchors:
            if not _rises(self.turns_rad_s(anchor.forward_m_s)):
                return f"at {anchor.forward_m_s:g} m/s, turn_rad_s must rise from column to column"
        if len({anchor.parameters["rear_phase"] for anchor in self.anchors}) > 1:
            return "rear_phase must be the same throughout, or blended legs would not lift"
        return None

    @cached_property
    def _tables(self) -> dict[Anchor, Array]:
        frames = max(len(anchor.cycle.angles_rad) for anchor in self.anchors)
        return {
            anchor: cycle.angles_rad if len(cycle.angles_rad) == frames else cycle.sampled(frames)
            for anchor in self.anchors
            for cycle in [anchor.cycle]
        }


def _between(knots: Sequence[float], value: float) -> list[tuple[int, float]]:
    """The one or two rising knots that make up a value, by their places, with their shares."""
    if value <= knots[0]:
        return [(0, 1.0)]
    for place, (low, high) in enumerate(pairwise(knots)):
        if value < high:
            share = (value - low) / (high - low)
            return [(place, 1 - share), (place + 1, share)] if share else [(place, 1.0)]
    return [(len(knots) - 1, 1.0)]


def _along(column: Sequence[Anchor], forward_m_s: float) -> Weights:
    speeds = [anchor.forward_m_s for anchor in column]
    return [(column[place], share) for place, share in _between(speeds, forward_m_s)]


def _motion(weights: Weights) -> Command:
    return Command(
        sum(weight * anchor.forward_m_s for anchor, weight in weights),
        sum(weight * anchor.turn_rad_s for anchor, weight in weights),
    )


def _with_middles(values: Sequence[float]) -> list[float]:
    return sorted([*values, *((low + high) / 2 for low, high in pairwise(values))])


def _rises(values: Sequence[float]) -> bool:
    return all(low < high for low, high in pairwise(values))
