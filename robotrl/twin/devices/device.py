"""The interface of the device side of every protocol."""

from abc import ABC, abstractmethod
from typing import ClassVar

from robotrl.twin.rig import Rig


class Device(ABC):
    """A robot's electronics: bytes in, bytes out, and a clock that only `tick` advances.

    The server ticks it in real time. In lock-step the device instead calls `tick` itself, from
    `receive`, as the host's messages ask; the server then ticks it only once the host has gone
    quiet, so that its timeouts still work.
    """

    can_lock_step: ClassVar[bool] = False

    def __init__(self, rig: Rig, lock_step: bool = False) -> None:
        self.rig = rig
        self.lock_step = lock_step

    @abstractmethod
    def receive(self, data: bytes) -> bytes:
        """Take bytes from the host, split anywhere, and return any answer."""

    @abstractmethod
    def tick(self) -> bytes:
        """Let TICK_S pass, calling `rig.step` once, and return anything sent meanwhile."""
