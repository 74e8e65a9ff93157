"""Serve the twin on a serial port, speaking its robot's protocol."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from robotrl.errors import InputError, suggest
from robotrl.hal.streaming import TICK_S
from robotrl.twin.devices import DEVICES
from robotrl.twin.devices.device import Device
from robotrl.twin.ports import Port, publish
from robotrl.twin.rig import Rig

HOST_GONE_S = 1.0  # in lock-step, time stands still for this long while the host thinks
_MOST_BEHIND_S = 0.1  # time lost beyond this is dropped, not made up in a burst


def make_device(rig: Rig, fast: bool = False) -> Device:
    """The electronics of the rig's robot, in lock-step if `fast` and the protocol allows."""
    driver = rig.body.driver
    if driver not in DEVICES:
        raise InputError(
            f"{rig.body.name}: no driver is called '{driver}'. {suggest(driver, DEVICES)}"
        )
    kind = DEVICES[driver]
    return kind(rig, lock_step=fast and kind.can_lock_step)


def serve(device: Device, port: Port, stop: threading.Event) -> None:
    """Carry bytes and keep the device's time, until told to stop."""
    next_tick = time.monotonic() + TICK_S
    while not stop.is_set():
        data = port.read(min(max(next_tick - time.monotonic(), 0.0), TICK_S))
        if data:
            port.write(device.receive(data))
        now = time.monotonic()
        if data and device.lock_step:
            next_tick = now + HOST_GONE_S
        elif now >= next_tick:
            port.write(device.tick())
            next_tick = max(next_tick + TICK_S, now - _MOST_BEHIND_S)


@contextmanager
def serve_in_background(device: Device, link: Path, use_socket: bool = False) -> Iterator[str]:
    """Serve from a thread, and give the value for `--port`. Leaving is like pulling the cable."""
    stop = threading.Event()
    with publish(link, device.rig.body, use_socket) as port:
        thread = threading.Thread(target=serve, args=(device, port, stop), daemon=True)
        thread.start()
        try:
            yield str(link)
        finally:
            stop.set()
            thread.join()
