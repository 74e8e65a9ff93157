"""A second process, which relaxes the servos if the bridge is killed or hangs.

Servo chips go on making their last pulses for as long as they have power.
"""

import os
import select
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from robotrl.errors import RobotError
from robotrl.hal.pi.back_end import BackEnd

PATIENCE_S = 1.0
_BEAT_EVERY_S = 0.1
_POWERED, _LIMP = b"1", b"0"
# Once is not enough: Mini Pupper's proxy obeys a client's last order again when the client dies.
_REPEATS = 4
_MOST_TRIES = 100
_PAUSE_S = 0.05


class Watchdog:
    def __init__(self, pipe: int) -> None:
        self._pipe = pipe
        self._powered, self._due = False, 0.0

    def beat(self, powered: bool) -> None:
        """Show that the bridge is alive. Call it before a servo is powered."""
        if powered == self._powered and time.monotonic() < self._due:
            return
        self._powered, self._due = powered, time.monotonic() + _BEAT_EVERY_S
        try:
            os.write(self._pipe, _POWERED if powered else _LIMP)
        except OSError as fault:
            raise RobotError(
                "The bridge's watchdog has ended, so the robot is laid down. Start it again."
            ) from fault


@contextmanager
def watched(open_back_end: Callable[[], BackEnd], can_relax: bool) -> Iterator[Watchdog]:
    """Forks the watchdog. Enter it before opening anything that it should not inherit."""
    bridge, (theirs, ours) = os.getpid(), os.pipe()
    if (watchdog := os.fork()) == 0:
        try:
            os.close(ours)
            _detach()
            if _ended_powered(theirs, bridge):
                _relax(open_back_end, can_relax)
        finally:
            os._exit(0)
    os.close(theirs)
    os.set_blocking(ours, False)
    try:
        yield Watchdog(ours)
    finally:
        os.close(ours)
        os.waitpid(watchdog, 0)


def _detach() -> None:
    """Get out of the way of whatever is aimed at the bridge, its group or its name."""
    os.setsid()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT, signal.SIGTSTP):
        signal.signal(number, signal.SIG_IGN)
    with suppress(OSError):
        Path("/proc/self/comm").write_text("servo-watchdog")


def _ended_powered(pipe: int, bridge: int) -> bool:
    """Wait for the bridge to end, and end it if it hangs while it drives a servo."""
    powered = False
    while select.select([pipe], [], [], PATIENCE_S if powered else None)[0]:
        if not (beats := os.read(pipe, 4096)):
            return powered
        powered = beats.endswith(_POWERED)
    with suppress(ProcessLookupError):
        os.kill(bridge, signal.SIGKILL)  # or it might wake, and power the fallen robot again
    return True


def _relax(open_back_end: Callable[[], BackEnd], can_relax: bool) -> None:
    done = 0
    for _ in range(_MOST_TRIES):
        with suppress(OSError, RobotError), closing(open_back_end()) as back_end:
            back_end.start()
            done += 1
        if done == _REPEATS:
            break
        time.sleep(_PAUSE_S)
    outcome = "Its watchdog relaxed them." if done else "They cannot be reached: switch them off."
    if not can_relax:
        outcome = "They may still hold their pose: switch the robot off."
    print(f"robotrl: The bridge ended with servos powered. {outcome}", file=sys.stderr, flush=True)
