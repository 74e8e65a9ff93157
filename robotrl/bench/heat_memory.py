"""Remembers how warm a real robot's servos were left, so that a new command gets no new budget."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event, Thread

import numpy as np
from pydantic import BaseModel

from robotrl.body.motor import warmed
from robotrl.files import cache
from robotrl.hal.guard import Guard

_KEPT_EVERY_S = 2.0


class _Left(BaseModel):
    warmth: float  # of the warmest servo
    unix_time_s: float


class HeatMemory:
    """Knows a robot by its name, since its port may change. A twin always begins cold."""

    def __init__(self, guard: Guard) -> None:
        self._is_real = not guard.robot.simulated
        self._path = cache.user_file("warmth", guard.body.name)

    def recall(self) -> float:
        """What is left of the warmth that was last kept."""
        if not (left := self._is_real and cache.load(self._path, _Left)):
            return 0.0
        return float(warmed(np.array(left.warmth), 0.0, max(time.time() - left.unix_time_s, 0.0)))

    def keep(self, warmth: float | None) -> None:
        """Stores the warmth, if it is known. A full disk must not stop a robot that is walking."""
        if self._is_real and warmth is not None:
            cache.keep(self._path, _Left(warmth=warmth, unix_time_s=time.time()))

    @contextmanager
    def following(self, warmth: Callable[[], float | None]) -> Iterator[None]:
        """Keeps a warmth at the block's end and, in case robotrl is killed, now and then before."""
        ended = Event()

        def keep_on() -> None:
            while not ended.wait(_KEPT_EVERY_S):
                self.keep(warmth())

        keeper = Thread(target=keep_on, daemon=True)  # so that no pose waits for the disk
        keeper.start()
        try:
            yield
        finally:
            ended.set()
            keeper.join()
            self.keep(warmth())
