"""docs/protocol.md, clause by clause, against the twin's board, the firmware and a Pi's bridge."""

import sys
from contextlib import ExitStack
from itertools import pairwise

import pytest
from pytest import approx

from robotrl.hal.bridge.frames import Frame
from robotrl.hal.bridge.protocol import Kind, Result, State, Status, pack_arm, pack_pose
from robotrl.hal.pi.back_ends import BACK_ENDS
from robotrl.twin.devices.bridge import BridgeDevice
from tests.bridge.golden import GOLDEN
from tests.bridge.talker import LIMITS, Talker
from tests.firmware.device import FirmwareDevice
from tests.firmware.esp32 import ON_A_PCA9685, ON_PINS, build_esp32_bridge
from tests.pi.device import Hardware, PiDevice

COUNT_US = 4.88


def on_esp32(wired, core):
    return lambda rig: FirmwareDevice(rig, elf=build_esp32_bridge(wired, core))


BOARDS = {
    "python": BridgeDevice,
    "firmware": FirmwareDevice,
    "esp32": on_esp32(ON_A_PCA9685, core=2),
    "esp32-pins": on_esp32(ON_PINS, core=3),
}


@pytest.fixture(params=[*BOARDS, *(BACK_ENDS if sys.platform == "linux" else ())])
def board(request, rig):
    kind = BOARDS.get(request.param)
    with ExitStack() as cleanup:
        yield kind(rig) if kind else PiDevice(rig, Hardware(request.param, cleanup))


@pytest.fixture
def fitted(board, request):
    """Its channels, and whether it reads a battery and a range."""
    if isinstance(board, PiDevice):
        return board.channels, board.has_battery, False
    on_pins = request.node.callspec.params["board"] == "esp32-pins"
    return set(range(len(ON_PINS.servo_pins) if on_pins else 16)), True, True


@pytest.fixture
def host(board):
    return Talker(board.receive, board.tick)


def test_it_boots_limp_and_obeys_nothing_until_greeted(board, host):
    host.keep_quiet(0.1)
    status = host.ask(Kind.LIMITS, LIMITS.pack(0))
    assert (status.result, status.state) == (Result.WRONG_STATE, State.FRESH)
    assert board.pulses_us() == {}


def test_the_greeting_gives_the_version_and_the_parts(host, fitted):
    info = host.hello()
    assert info.version == 1 and info.has_imu
    assert (info.channels, info.has_battery, info.has_range) == fitted
    assert host.ask().state == State.LIMP


def test_the_golden_requests_move_channel_3(board, host):
    host.exchange(GOLDEN["HELLO"])
    for name in ("LIMITS", "ARM", "POSE", "POLL"):
        (answer,) = host.exchange(GOLDEN[name])
        assert Status.unpack(answer.payload).result == Result.DONE
    host.keep_quiet(0.02)
    assert board.pulses_us() == {3: approx(1792, abs=COUNT_US / 2)}
    host.exchange(GOLDEN["RELAX"])
    if isinstance(board, PiDevice) and not board.bridge.info.can_relax:
        host.keep_quiet(0.6)
    assert board.pulses_us() == {}


def test_arming_powers_one_servo_at_a_time_at_rest(board, host):
    host.hello()
    for channel in (0, 3, 6):
        host.ask(Kind.LIMITS, LIMITS.pack(channel))
    host.ask(Kind.ARM, pack_arm([0, 3, 6]))
    powered = []
    for _ in range(3):
        powered.append(sorted(board.pulses_us()))
        host.ask()
    assert powered == [[0], [0, 3], [0, 3, 6]]
    assert list(board.pulses_us().values()) == approx([1500] * 3, abs=COUNT_US / 2)


def test_pulses_keep_to_the_slew_limit_and_stop_inside_the_pulse_limits(board, host):
    host.arm(0, 3)
    trace = [board.pulses_us()]
    for _ in range(8):
        host.pose(0, 65535)
        trace.append(board.pulses_us())
    steps_us = [abs(now[n] - before[n]) for before, now in pairwise(trace) for n in now]
    assert max(steps_us) == approx(LIMITS.slew_us_s * 0.02, abs=COUNT_US)
    assert 1200 <= trace[-1][0] < 1200 + COUNT_US
    assert 1800 - COUNT_US < trace[-1][3] <= 1800


@pytest.mark.parametrize(
    "payload",
    [
        LIMITS.pack(32),
        LIMITS._replace(min_us=399).pack(0),
        LIMITS._replace(max_us=2751).pack(0),
        LIMITS._replace(rest_us=1801).pack(0),
        LIMITS._replace(min_us=1498, max_us=1502).pack(0),
        LIMITS._replace(slew_us_s=16001).pack(0),
        LIMITS.pack(0)[:-1],
    ],
    ids=["channel", "short", "long", "rest", "span", "slew", "length"],
)
def test_a_channel_without_acceptable_limits_cannot_be_armed(board, host, payload):
    host.hello()
    assert host.ask(Kind.LIMITS, payload).result == Result.MALFORMED
    assert host.ask(Kind.ARM, pack_arm([0])).result == Result.MALFORMED
    assert board.pulses_us() == {}


def test_a_channel_with_no_chip_cannot_be_armed(host):
    host.hello()
    host.ask(Kind.LIMITS, LIMITS.pack(16))
    assert host.ask(Kind.ARM, pack_arm([16])).result == Result.NO_OUTPUT


def test_an_armed_board_keeps_its_limits_and_its_channels(host):
    host.arm(0)
    assert host.ask(Kind.LIMITS, LIMITS.pack(0)).result == Result.WRONG_STATE
    assert host.ask(Kind.ARM, pack_arm([0, 3])).result == Result.WRONG_STATE
    assert host.ask(Kind.ARM, pack_arm([0])).result == Result.DONE
    assert host.pose(1500, 1500).result == Result.MALFORMED
    assert host.ask(0x7F).result == Result.MALFORMED


def test_left_alone_it_stops_within_250_ms_sinks_relaxes_and_stays_stopped(board, host):
    host.arm(0, limits=LIMITS._replace(slew_us_s=1000))
    host.pose(1800)
    trace = []
    for _ in range(45):
        trace.append(board.pulses_us().get(0))
        host.keep_quiet(0.02)
    held = [pulse for pulse in trace if pulse]
    assert 1700 < max(held) <= 1500 + 250 + COUNT_US / 2  # it had been gaining 1 us a millisecond
    assert max(before - now for before, now in pairwise(held)) <= 800 * 0.02 + COUNT_US
    assert held[-8:] == approx([1500] * 8, abs=COUNT_US / 2)
    assert trace[-1] is None

    status = host.pose(1800)
    assert (status.result, status.state) == (Result.WRONG_STATE, State.STOPPED)
    assert board.pulses_us() == {}
    assert host.ask(Kind.ARM, pack_arm([0])).state == State.ARMED


def test_a_host_that_comes_back_cannot_interrupt_the_sinking(host):
    host.arm(0)
    host.keep_quiet(0.26)
    assert host.pose(1800)[:2] == (Result.WRONG_STATE, State.SINKING)
    assert host.ask(Kind.ARM, pack_arm([0]))[:2] == (Result.WRONG_STATE, State.SINKING)


def test_a_new_host_makes_it_sink(host):
    host.arm(0)
    host.hello()
    assert host.ask().state == State.SINKING


def test_polls_keep_it_armed_while_the_sequence_wraps(host):
    host.sequence = 245
    host.arm(0)
    assert {status[:2] for status in host.poll_for(0.4)} == {(Result.DONE, State.ARMED)}


def test_repeated_and_overtaken_frames_do_nothing_and_do_not_keep_it_armed(board, host):
    host.arm(0)
    overtaken = host.frame(Kind.POSE, pack_pose([1800]))
    host.pose(1500)
    repeated = Frame(Kind.POSE, host.sequence, pack_pose([1800])).encode()
    for stale in [overtaken, repeated] * 7:
        (answer,) = host.exchange(stale)
        assert Status.unpack(answer.payload).result == Result.STALE
        assert board.pulses_us() == {0: approx(1500, abs=COUNT_US / 2)}
    assert host.ask().state == State.SINKING


def test_damage_noise_and_echoes_get_no_answer_and_spoil_nothing(board, host):
    host.arm(0)
    damaged = bytearray(host.frame(Kind.POSE, pack_pose([1800])))
    damaged[4] ^= 0x10
    for junk in (bytes(damaged), b"\xf0rst cause:2, boot mode:(3,6)\r\n" * 4, GOLDEN["STATUS"]):
        assert host.exchange(junk) == []
    status = host.ask()
    assert (status.result, status.rejected) == (Result.DONE, 2)
    assert board.pulses_us() == {0: approx(1500, abs=COUNT_US / 2)}


def test_frames_may_be_split_or_run_together(host):
    host.hello()
    *first, last = host.frame(Kind.POLL)
    assert all(host.exchange(bytes([byte])) == [] for byte in first)
    answers = host.exchange(bytes([last]) + b"".join(host.frame(Kind.POLL) for _ in range(4)))
    assert [answer.sequence for answer in answers] == [2, 3, 4, 5, 6]


def test_a_reboot_leaves_it_limp_and_shows(board, host):
    host.arm(0)
    board.reboot()
    assert board.pulses_us() == {}
    assert host.pose(1800)[:2] == (Result.WRONG_STATE, State.FRESH)


def test_telemetry_is_stamped_and_tells_the_truth(rig, host, fitted):
    _, has_battery, has_range = fitted
    host.hello()
    first, *_, last = host.poll_for(0.62)
    assert last.clock_ms - first.clock_ms == approx(600, abs=2)
    assert last.pings - first.pings == approx(10 * has_range, abs=1)
    assert last.range_mm == approx(1000 * rig.twin.world.wall_m * has_range, abs=3)
    assert last.battery_mv == approx(1000 * rig.body.battery.full_v * has_battery, abs=50)
    assert (last.roll_cdeg, last.pitch_cdeg, last.yaw_rate_ddeg_s) == approx((0, 0, 0), abs=5)
