"""Pose timing, round trip, flash and RAM, with the compiled firmware in an emulator.

    python -m benchmarks.link [--minutes 10]

`robotrl tune` runs with its live view on a terminal, against the firmware in real time. Each pose
is stamped as it comes out of the pty. It needs the AVR toolchain and an otherwise idle machine.
"""

import argparse
import queue
import sys
import threading
import time
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from robotrl.body.description import load_body
from robotrl.hal.bridge.frames import FrameReader
from robotrl.hal.bridge.protocol import Kind, pack_pose
from robotrl.hal.streaming import TICK_S
from robotrl.twin.ports import Port, publish
from robotrl.twin.rig import Rig
from robotrl.twin.serve import serve
from robotrl.twin.simulation import Twin
from robotrl.twin.world import load_world
from tests.bridge.bench import leave_alone
from tests.bridge.talker import Talker
from tests.bridge.terminal import Terminal
from tests.firmware.device import FirmwareDevice
from tests.firmware.emulator import RAM_BYTES
from tests.firmware.toolchain import build_bridge

LATE_S = 1.5 * TICK_S  # since the pose before
STALLED_S = 60


class StampingPort(Port):
    """Reads in a thread of its own, so that the emulator's work does not delay the stamps."""

    def __init__(self, port, stop):
        self.gaps_s = []  # between poses, from standing up to relaxing
        self._port, self._stop = port, stop
        self._arrived = queue.SimpleQueue()
        self._listener = threading.Thread(target=self._listen)
        self._listener.start()

    def read(self, timeout_s):
        with suppress(queue.Empty):
            return self._arrived.get(timeout=timeout_s)
        return b""

    def write(self, data):
        self._port.write(data)

    def close(self):
        self._listener.join()

    def _listen(self):
        reader, last_pose_s = FrameReader(), None
        while not self._stop.is_set():
            data, now_s = self._port.read(0.1), time.perf_counter()
            self._arrived.put(data)
            for frame in reader.feed(data):
                # Before its first step the robot stands still for two ticks, which are polls.
                if frame.kind == Kind.POSE or (frame.kind == Kind.POLL and last_pose_s):
                    if last_pose_s:
                        self.gaps_s.append(now_s - last_pose_s)
                    last_pose_s = now_s
                else:
                    last_pose_s = None


def tune_on_a_terminal(link, gaps_s, poses):
    """Until there are that many gaps. Returns the number of bytes that the live view drew."""
    flags = ("--port", link, "--measure=range", "--yes", "--trials=1000", "--method=kohl-stone")
    with closing(Terminal("tune", *flags, cwd=link.parent)) as terminal:
        seen, seen_at_s = 0, time.monotonic()
        while seen < poses:
            if len(gaps_s) > seen:
                seen, seen_at_s = len(gaps_s), time.monotonic()
            # After three void walks in a row the run waits for a person.
            if time.monotonic() - seen_at_s > STALLED_S:
                sys.exit(f"Stalled after {seen} poses. Is the machine too busy for the emulator?")
            if not terminal.watch(0.5):
                sys.exit(f"The run ended early: {bytes(terminal.drawn[-1500:])!r}")
        return len(terminal.drawn)


def round_trips_s(device):
    """In the emulator's time, from a pose's first byte to its answer's last."""
    leave_alone(device)
    host = Talker(device.receive, device.tick)
    host.arm(*range(12))
    for tick in range(500):
        start_s = device.emulator.time_s
        host.ask(Kind.POSE, pack_pose([1500 + 100 * np.sin(tick / 5)] * 12))
        yield device.emulator.last_sent_s - start_s
        device.emulator.run(0.0003)  # so that poses meet the loop in every phase


def spread_ms(values_s):
    median, high, worst = 1000 * np.percentile(values_s, [50, 99, 100])
    return f"median {median:.2f} ms, 99th percentile {high:.2f} ms, worst {worst:.2f} ms"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=10, help="of poses at 50 Hz")
    poses = parser.parse_args().minutes * 60 / TICK_S
    device = FirmwareDevice(Rig(Twin(load_body("quad12"), load_world("lab"), seed=0)))
    stop = threading.Event()
    with TemporaryDirectory() as folder, publish(link := Path(folder, "link")) as pty:
        port = StampingPort(pty, stop)
        server = threading.Thread(target=serve, args=(device, port, stop))
        server.start()
        try:
            drawn = tune_on_a_terminal(link, port.gaps_s, poses)
        finally:
            stop.set()
            server.join()
            port.close()

    gaps_s, build = np.array(port.gaps_s), build_bridge()
    late = int((gaps_s > LATE_S).sum())
    print(
        f"{len(gaps_s)} poses in {device.rig.walk_count} walks, while the view drew {drawn} bytes"
    )
    print(f"late: {late} ({late / len(gaps_s):.3%})")
    print(f"jitter: {spread_ms(abs(gaps_s - TICK_S))}")
    print(f"round trip: {spread_ms(list(round_trips_s(device)))}")
    sensors = device.rig.body.sensors.model_copy(update={"power": True, "shunt_ohm": 0.01})
    body = device.rig.body.model_copy(update={"sensors": sensors})
    metered = FirmwareDevice(Rig(Twin(body, load_world("lab"), seed=0)))
    print(f"with a current sensor: {spread_ms(list(round_trips_s(metered)))}")
    print(f"flash: {build.flash_bytes} bytes")
    peak_bytes = RAM_BYTES - device.emulator.untouched_ram_bytes()
    print(f"RAM: {build.static_ram_bytes} bytes static, {peak_bytes} with the deepest stack")


if __name__ == "__main__":
    main()
