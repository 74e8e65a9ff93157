"""The twins in which a robot learns to get up or is tried, and their falls."""

from contextlib import closing
from typing import NamedTuple

import numpy as np

from robotrl.bench.control.getup.attitude import attitude_of
from robotrl.bench.progress_meter import ProgressMeter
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


def fallen_twins(
    body: Body, count: int, rng: np.random.Generator, engine: str, world: World | None = None
) -> list[Fallen]:
    """So many topples, and half as many shoves and placings, shared among randomised twins.

    Each twin is to be closed after each use, since an open one takes 35 MB in PyBullet.
    """
    body = body.model_copy(update={"sensors": body.sensors.model_copy(update={"imu": True})})

    def built(world: World, seed: int) -> Twin:
        with closing(Twin(body, world, seed, engine=engine)) as twin:
            return twin

    pairs, meter = list[tuple[Twin, Twin]](), ProgressMeter()
    for each, seed, _ in plausible_twins(body, min(_TWINS, count), int(rng.integers(2**32))):
        meter.show(f"Twins built: {len(pairs)}.")
        each = world or each
        gripping = each.model_copy(update={"friction": max(each.friction, falls.GRIP)})
        pairs.append((built(each, seed), built(gripping, seed)))
    fallen: list[Fallen] = []
    for cause, push, wanted in (TOPPLED, falls.toppled, count), (SHOVED, falls.shoved, count // 2):
        enough = len(fallen) + wanted
        for number in range(_PUSHES_PER_FALL * wanted):
            meter.show(f"Pushes: {number}. Falls so far: {len(fallen)}.")
            twin, with_grip = pairs[number % len(pairs)]
            with closing(with_grip):
                if fall := push(with_grip, rng):
                    fallen.append(Fallen(cause, fall, twin))
            if len(fallen) == enough:
                break
    for number in range(max(count // 2, falls.PLACINGS)):
        meter.show(f"Falls so far: {len(fallen)}.")
        with closing(pairs[number % len(pairs)][0]) as twin:
            fallen.append(Fallen(PLACED, falls.placed(twin, rng, number), twin))
    return fallen
