"""The firmware's parser and rules under sanitizers, on hostile streams, against Python's."""

import random
import subprocess

import pytest

from robotrl.hal.bridge.core import BridgeCore
from robotrl.hal.bridge.frames import Frame, FrameReader
from robotrl.hal.bridge.protocol import (
    LIMITS_LAYOUT,
    MOUNT_LAYOUT,
    Kind,
    Result,
    State,
    pack_arm,
    pack_pose,
)
from tests.bridge.golden import GOLDEN
from tests.firmware.toolchain import FIRMWARE, HERE, build_for_host

STEP = b""
COUNT_US = 4.88
CHANNELS = (0, 1, 15, 16, 30)
OFTEN = {Kind.LIMITS: 12, Kind.ARM: 6, Kind.POSE: 30, Kind.POLL: 4, Kind.MOUNT: 6}
OFTEN[Kind.STAGGER] = 4


def run_firmware(records):
    sources = (HERE / "core_runner.cpp", FIRMWARE / "bridge.cpp", FIRMWARE / "framing.cpp")
    flags = ("-fsanitize=address,undefined", "-fno-sanitize-recover=all")
    done = subprocess.run(
        [build_for_host("core_runner", *flags, *sources)],
        input=b"".join(bytes([len(record)]) + record for record in records),
        capture_output=True,
        env={"ASAN_OPTIONS": "detect_leaks=0"},  # which needs ptrace, and containers forbid it
    )
    assert (done.returncode, done.stderr) == (0, b"")
    return done.stdout.decode().splitlines()


def run_python(records):
    """Also checks each pulse against the limits that the board accepted."""
    core, reader, limits = BridgeCore(frozenset(range(31))), FrameReader(), {}
    for record in records:
        for frame in reader.feed(record):
            if frame.kind == Kind.HELLO:
                core.greet(frame.sequence)
                yield frame.encode().hex()
                continue
            result = core.obey(frame)
            if (frame.kind, result) == (Kind.LIMITS, Result.DONE):
                channel, *limits[channel] = LIMITS_LAYOUT.unpack(frame.payload)
            yield f"{frame.encode().hex()} {result}"
        if record == STEP:
            core.step()
            pulses = core.pulses_us()
            assert all(limits[n][0] - 1e-9 <= us <= limits[n][1] + 1e-9 for n, us in pulses.items())
            counts = "".join(f" {n}:{round(us / COUNT_US)}" for n, us in pulses.items())
            axes = "".join(f" {axis:.0f}" for axis in core.mounting @ (1, 2, 3))
            yield f"state {core.state} rejected {reader.rejected % 256}{axes}{counts}"


def request(rng):
    """Mostly near enough to valid to get deep into the rules."""
    kinds = [*Kind, rng.randrange(256)]
    kind = rng.choices(kinds, [OFTEN.get(each, 1) for each in kinds])[0]
    if rng.random() < 0.1:
        return kind, bytes(rng.choices([0, 1, 0xFF, rng.randrange(256)], k=rng.randrange(70)))
    if kind == Kind.LIMITS:
        low = rng.choice([399, 400, 65533, rng.randrange(400, 2750), rng.randrange(400, 1500)])
        high = min(low + rng.choice([4, 5, 6, rng.randrange(2400)]), 65535)
        slew = rng.choice([199, 200, 16000, 16001, rng.randrange(17000)])
        channel = rng.choice([*CHANNELS, 31, 32, 255])
        return kind, LIMITS_LAYOUT.pack(channel, low, high, rng.randint(low - 1, high), slew)
    if kind == Kind.ARM:
        return kind, pack_arm(rng.sample([*CHANNELS, 31], rng.choice([0, 2, 2, 2, 5])))
    if kind == Kind.STAGGER:
        return kind, bytes([rng.choice([0, 1, 2, 255])])
    if kind == Kind.MOUNT:
        axes = rng.sample([1, 2, 3], 3) if rng.random() < 0.7 else rng.choices([0, 1, 2, 3, 4], k=3)
        return kind, MOUNT_LAYOUT.pack(*(axis * rng.choice([1, -1]) for axis in axes))
    if kind == Kind.POSE:
        pulses = [0, 65535, rng.randrange(3000), rng.randrange(3000)]
        return kind, pack_pose(rng.choices(pulses, k=rng.choice([2, 2, 5])))
    return kind, b""


def hostile_stream(rng, requests):
    sequence = 0
    for _ in range(requests):
        sequence = (sequence + rng.choice([1] * 12 + [0, -1, 127, 128])) % 256
        kind, payload = request(rng)
        data = bytearray(Frame(kind, sequence, payload).encode())
        if rng.random() < 0.2:
            at = rng.randrange(len(data))
            data[at : at + rng.randrange(3)] = rng.randbytes(rng.choice([0, 1, 1, 170]))
        cut = rng.randrange(len(data))
        yield from filter(None, (bytes(data[:cut]), bytes(data[cut:])))
        yield from [STEP] * rng.choices([0, 1, 4, 120], [30, 30, 30, 1])[0]


def test_the_firmware_reads_and_writes_every_golden_frame():
    written = [line.split()[0] for line in run_firmware(GOLDEN.values())]
    assert written == [frame.hex() for frame in GOLDEN.values()]


@pytest.mark.parametrize("seed", range(3))
def test_both_boards_decide_alike_on_a_hostile_stream(seed):
    records = list(hostile_stream(random.Random(seed), requests=8000))
    firmware = run_firmware(records)
    for number, lines in enumerate(zip(firmware, run_python(records), strict=True)):
        assert lines[0] == lines[1], f"line {number}"
    states = {int(line.split()[1]) for line in firmware if line.startswith("state")}
    assert states >= {State.LIMP, State.ARMED, State.SINKING, State.STOPPED}
