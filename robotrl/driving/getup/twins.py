"""The twins in which a robot learns to get up or is tried, and their falls."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from itertools import islice
from typing import NamedTuple

import numpy as np

from robotrl.bench.control.getup.attitude import attitude_of
from robotrl.body.description import Body
from robotrl.hal.guard import Guard
from robotrl.twin import falls
from robotrl.twin.falls import Fall
from robotrl.twin.population import plausible_twins
from robotrl.twin.robot import TwinRobot
from robotrl.twin.simulation import Twin
from robotrl.twin.world import World

TOPPLED, SHOVED, PLACED = "toppled", "shoved", "placed"
_TWINS = 40
_PUSHES_PER_FALL = 2  # a low, wide robot may never go over


class Fallen(NamedTuple):
    """A fall, what caused it, and the twin that had it."""

    cause: str
    fall: Fall
    twin: Twin

    @property
    def position(self) -> str:
        return attitude_of(self.fall.roll_rad, self.fall.pitch_rad).position

    def guard(self) -> Guard:
        """Lays the twin down as it fell."""
        self.fall.place(self.twin)
        robot = TwinRobot(self.twin)
        robot.carried_back = False
        return Guard(robot, self.twin.body)


@contextmanager
def fallen_twins(
    body: Body, count: int, rng: np.random.Generator, engine: str, world: World | None = None
) -> Iterator[list[Fallen]]:
    """So many topples, and half as many shoves and placings, shared among randomised twins."""
    body = body.model_copy(update={"sensors": body.sensors.model_copy(update={"imu": True})})
    twins = min(_TWINS, count)
    with ExitStack() as stack:

        def opened(world: World, seed: int) -> Twin:
            return stack.enter_context(closing(Twin(body, world, seed, engine=engine)))

        pairs = []
        for each, seed in plausible_twins(body, twins, int(rng.integers(2**32))):
            each = world or each
            gripping = each.model_copy(update={"friction": max(each.friction, falls.GRIP)})
            pairs.append((opened(each, seed), opened(gripping, seed)))
        fallen: list[Fallen] = []
        for cause, push, wanted in (
            (TOPPLED, falls.toppled, count),
            (SHOVED, falls.shoved, count // 2),
        ):
            pushed = (pairs[number % twins] for number in range(_PUSHES_PER_FALL * wanted))
            felled = (Fallen(cause, fall, twin) for twin, on in pushed if (fall := push(on, rng)))
            fallen += islice(felled, wanted)
        for number in range(max(count // 2, falls.PLACINGS)):
            twin = pairs[number % twins][0]
            fallen.append(Fallen(PLACED, falls.placed(twin, rng, number), twin))
        yield fallen
