"""Run the bridge in real time, under its watchdog, until it is interrupted."""

import subprocess
import time
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from pkgutil import resolve_name

from robotrl.errors import RobotError
from robotrl.hal.bridge.protocol import CANNOT_RELAX, Info
from robotrl.hal.pi.back_end import BackEnd
from robotrl.hal.pi.back_ends import BACK_ENDS
from robotrl.hal.pi.bridge import SERVICE_MS, Bridge
from robotrl.hal.pi.listener import Listener, claimed
from robotrl.hal.pi.watchdog import Watchdog, watched
from robotrl.hal.signals import uninterrupted
from robotrl.hal.tunnel import SOCKET

_LONGEST_SINK_S = 5.0


def serve(name: str, device: str | None, on_ready: Callable[[Info], None]) -> None:
    """However it ends, a robot that stands sinks to its rest pose and its pulses stop."""
    kind: type[BackEnd] = resolve_name(BACK_ENDS[name])
    device, path = device or kind.default_device, Path(SOCKET).expanduser()
    open_back_end = partial(kind, device)
    if kind.makers_service:
        _require_stopped(kind.makers_service)
    with (
        claimed(path),
        watched(open_back_end, name not in CANNOT_RELAX) as watchdog,
        closing(open_back_end()) as back_end,
    ):
        try:
            bridge = Bridge(name, back_end)
        except OSError as fault:
            raise RobotError(
                f"{device}: the {name} hardware does not answer ({fault.strerror or fault}). "
                f"{kind.remedy} If the robot has other hardware, give another --back-end."
            ) from fault
        began = time.monotonic()

        def now_ms() -> float:
            return 1000 * (time.monotonic() - began)

        try:
            with closing(Listener(path)) as listener:
                on_ready(bridge.info)
                while True:
                    data = listener.read(max(bridge.due_ms - now_ms(), 0) / 1000)
                    watchdog.beat(bridge.powered)
                    bridge.advance(now_ms())
                    listener.write(bridge.receive(data))
        finally:
            with uninterrupted():
                _let_sink(bridge, watchdog, now_ms)


def _require_stopped(service: str) -> None:
    """One whose program was killed is "activating", because systemd is about to start it again."""
    with suppress(FileNotFoundError):  # with no systemd there is no service
        asked = subprocess.run(["systemctl", "is-active", service], capture_output=True, text=True)
        if asked.stdout.strip() in ("active", "activating"):
            raise RobotError(
                f"{service}: the maker's program is running, and would fight over the servos. "
                f"Lay the robot down, and run `sudo systemctl stop {service}`."
            )


def _let_sink(bridge: Bridge, watchdog: Watchdog, now_ms: Callable[[], float]) -> None:
    """With no host to hear, the bridge lays the robot down by its own rules."""
    for _ in range(round(1000 * _LONGEST_SINK_S / SERVICE_MS)):
        with suppress(RobotError):
            watchdog.beat(bridge.powered)
        if not bridge.powered:
            return
        time.sleep(SERVICE_MS / 1000)
        bridge.advance(now_ms())
