"""The servos' power, from a current sensor's registers to the host's telemetry and `doctor`."""

from contextlib import ExitStack, closing
from dataclasses import replace
from statistics import fmean

import pytest
from pytest import approx

from robotrl.body.description import Body, load_body
from robotrl.errors import LinkLost
from robotrl.hal.bridge.doctor import examine
from robotrl.hal.bridge.driver import BridgeRobot
from robotrl.hal.bridge.power import power_finding, power_w
from robotrl.hal.bridge.protocol import Info, Kind, MeterChip, Power, Status
from robotrl.hal.bridge.telemetry import TelemetryReader
from robotrl.hal.robot import Walk
from robotrl.twin.devices.bridge import BridgeDevice
from robotrl.twin.devices.bridge_ina import ADDRESS, Ina219, Ina226
from robotrl.twin.rig import Rig
from robotrl.twin.serve import serve_in_background
from robotrl.twin.simulation import Twin
from robotrl.twin.world import load_world
from tests.bridge.bench import Cable, starting_cycle
from tests.bridge.talker import Talker
from tests.firmware.device import FirmwareDevice
from tests.firmware.emulator import Emulator
from tests.firmware.esp32 import build_esp32_bridge
from tests.firmware.parts import Mpu6050, SharedAddress
from tests.firmware.toolchain import build_bridge

both_chips = pytest.mark.parametrize("chip", [Ina219, Ina226])
both_boards = pytest.mark.parametrize("board", [BridgeDevice, FirmwareDevice])


def fitted(**sensors):
    content = load_body("quad12").model_dump(exclude_none=True)
    return Body.model_validate(content | {"sensors": {"power": True, "shunt_ohm": 0.01} | sensors})


@pytest.fixture
def serve(tmp_path):
    """Serves a twin of a body, behind a cable."""
    with ExitStack() as cleanup:

        def serve(board, body):
            twin = cleanup.enter_context(closing(Twin(body, load_world("ideal"), seed=0)))
            cable = Cable(board(Rig(twin), lock_step=True))
            return cable, cleanup.enter_context(serve_in_background(cable, tmp_path / "link"))

        yield serve


def walk(cable, port):
    """The host's power at each tick, and the twin's."""
    twin, cycle = cable.rig.twin, starting_cycle()
    with closing(BridgeRobot(twin.body, port)) as robot:
        robot.stand(cycle.centre_rad)
        ticks = [
            (progress.telemetry.power_w, twin.servos.powers_w.sum())
            for progress in robot.walk(Walk(cycle, steady_cycles=1))
        ]
    return zip(*ticks, strict=True)


class Uno:
    """The firmware and a sensor, whose current is a function of the time in milliseconds."""

    def __init__(self, ina, amps, address=ADDRESS, volts=6.0, elf=None):
        self.emulator, self.ina = Emulator(elf or build_bridge().elf), ina
        self.amps, self._volts, self._time_ms = amps, volts, 0
        others = [self.emulator.i2c[address]] if address in self.emulator.i2c else []
        self.emulator.i2c[address] = SharedAddress(ina, *others)
        self.emulator.run(0.05)
        self.host = Talker(lambda data: self.emulator.send(data) or b"", self._tick)
        self.info = self.host.hello()
        self.host.poll_for(0.08)

    def _tick(self):
        sent = b""
        for _ in range(20):
            self.ina.carry(self.amps(self._time_ms), self._volts, 0.001)
            self._time_ms += 1
            sent += self.emulator.run(0.001)
        return sent

    def powers_w(self, seconds):
        return [power_w(status.power, self.ina.shunt_ohm) for status in self.host.poll_for(seconds)]

    def finding(self, body):
        return power_finding(body, self.info, self.host.ask().power)


@both_boards
@pytest.mark.parametrize("name", ["ina219", "ina226"])
def test_the_hosts_power_over_a_walk_is_the_twins(serve, board, name):
    measured_w, true_w = walk(*serve(board, fitted(power_chip=name)))
    assert fmean(measured_w) == approx(fmean(true_w), rel=0.02)
    assert max(measured_w) > 1.5 * min(measured_w)


@pytest.mark.parametrize(("name", "shunt_ohm"), [("ina219", 0.4), ("ina226", 0.2)])
def test_a_walk_that_overloads_the_sensor_at_times_has_no_power_after(serve, name, shunt_ohm):
    measured_w, true_w = walk(*serve(BridgeDevice, fitted(power_chip=name, shunt_ohm=shunt_ohm)))
    limit_w = 0.4 * 5.0
    first = next(tick for tick, watts in enumerate(true_w) if watts > 1.1 * limit_w)
    assert min(true_w[first:]) < 0.8 * limit_w
    assert set(measured_w[first + 2 :]) == {None}


@both_chips
@pytest.mark.parametrize("period_ms", [19, 20, 21])
def test_pulses_of_current_are_averaged_and_not_aliased(chip, period_ms):
    uno = Uno(chip(0.01), lambda ms: 0.5 + 6 * (ms % period_ms < 3), address=0x45)
    assert fmean(uno.powers_w(2)) == approx(6 * (0.5 + 6 * 3 / period_ms), rel=0.05)


@both_chips
def test_an_esp32_averages_them_too(chip):
    esp32 = Uno(chip(0.01), lambda ms: 0.5 + 6 * (ms % 20 < 3), elf=build_esp32_bridge(core=3))
    assert fmean(esp32.powers_w(0.5)) == approx(6 * (0.5 + 6 * 3 / 20), rel=0.05)


@pytest.mark.parametrize(("chip", "peak_a", "width_ms"), [(Ina219, 4, 3), (Ina226, 1, 1)])
def test_clipped_peaks_are_noticed_though_their_mean_is_in_range(chip, peak_a, width_ms):
    uno = Uno(chip(0.1), lambda ms: peak_a if ms % 20 < width_ms else 0.1)
    assert set(uno.powers_w(0.1)) == {None}
    uno.amps = lambda _: 0.5
    powers_w = uno.powers_w(2.3)
    assert set(powers_w[:90]) == {None}
    assert powers_w[-1] == approx(3.0, rel=0.005)


@both_chips
def test_a_sensor_that_drops_out_gives_no_stale_power_and_is_set_up_again(chip):
    uno = Uno(chip(0.1), lambda _: 0.5)
    uno.host.arm(0)
    part = uno.emulator.i2c.pop(ADDRESS)
    assert uno.powers_w(0.14)[-1] is None
    assert "stopped answering" in uno.finding(fitted()).detail
    uno.emulator.i2c[ADDRESS] = part
    assert uno.powers_w(0.12)[-1] == approx(3.0, rel=0.005)
    uno.ina.power_cycle()
    assert uno.powers_w(0.12) == approx([3.0] * 6, rel=0.005)
    uno.amps = lambda _: 5
    assert uno.powers_w(0.06)[-1] is None
    assert list(uno.emulator.pulses_us()) == [0]


def test_a_reading_outlasts_a_lost_answer_but_not_a_silence():
    reader, status = TelemetryReader(0.01), Status(0, 2, 1, 0, power=Power(10_000, 5000, 10, False))
    assert [reader.read(status, 0).power_w for _ in range(7)] == approx([5.0] * 5 + [None] * 2)


@both_chips
@pytest.mark.parametrize(
    ("amps", "volts", "remedy"), [(-0.1, 6, "reversed"), (0.1, 0, "Switch the servo power on")]
)
def test_a_miswired_sensor_gives_no_power_and_a_remedy(chip, amps, volts, remedy):
    uno = Uno(chip(0.01), lambda _: amps, volts=volts)
    assert uno.powers_w(0.04) == [None, None]
    assert remedy in uno.finding(fitted()).remedy


@both_chips
def test_doctor_wants_a_known_shunt_that_suits_the_servos(chip):
    uno = Uno(chip(0.1), lambda _: 0.1)
    finding = uno.finding(fitted(shunt_ohm=0.1))
    assert f"0.10 A, 0.60 W; it saturates at {3.2 if chip is Ina219 else 0.8} A" in finding.detail
    assert "Fit a shunt of 0.0" in finding.remedy
    assert "shunt_ohm" in uno.finding(load_body("quad12")).remedy


@both_chips
@pytest.mark.parametrize("address", [0x40, 0x41])
def test_a_sensor_at_a_pca9685s_address_is_named(serve, chip, address):
    cable, port = serve(FirmwareDevice, fitted(power=False))
    i2c = cable.board.emulator.i2c
    i2c[address] = SharedAddress(chip(0.01), *([i2c[address]] if address in i2c else []))
    try:
        finding = list(examine(cable.rig.body, port))[-1]
        message = f"{finding.detail}. {finding.remedy}"
    except LinkLost as error:  # it has drowned out a PCA9685, or been taken for one
        message = str(error)
    assert f"{address:#x}, which is for a PCA9685. Bridge the sensor's A1 pad" in message


def test_another_chip_in_its_place_is_named_and_left_alone():
    uno = Uno(Ina226(0.01), lambda _: 0)
    other = uno.emulator.i2c[ADDRESS] = Mpu6050()
    other.read = lambda: b"\x12\x34"
    other.write = (written := []).append
    uno.info = uno.host.hello()
    assert "0x44 is not an INA219" in uno.finding(fitted()).detail
    assert {len(data) for data in written} == {1}


def test_doctor_shows_the_reading(serve):
    cable, port = serve(BridgeDevice, fitted())
    finding = list(examine(fitted(), port))[-1]
    assert finding.remedy is None
    watts = cable.rig.twin.servos.powers_w.sum()
    assert finding.detail.startswith(f"INA226 at 0x44: 5.00 V, {watts / 5:.2f} A, {watts:.2f} W")


@pytest.mark.parametrize(("meter", "remedy"), [(None, "Upload"), (MeterChip.NONE, "A1 pad")])
def test_older_firmware_or_no_sensor_gives_no_power_and_a_remedy(serve, meter, remedy):
    cable, port = serve(BridgeDevice, load_body("quad12"))
    info = replace(cable.board.info, meter=meter).pack()
    cable.to_host = lambda f: (f._replace(payload=info) if f.kind == Kind.INFO else f).encode()
    with closing(BridgeRobot(fitted(), port)) as robot:
        assert robot.senses_heading and robot.read().power_w is None
    assert remedy in list(examine(fitted(), port))[-1].remedy
    assert power_finding(load_body("quad12"), Info.unpack(info), None).remedy is None


@both_boards
def test_an_older_host_is_sent_the_status_that_it_knows(board):
    with closing(Twin(fitted(), load_world("ideal"), seed=0)) as twin:
        device = board(Rig(twin))
        host = Talker(device.receive, device.tick)
        assert host.hello().meter is MeterChip.INA226
        assert host.ask().power is not None
        host.hello(wants=b"")
        assert host.ask().power is None


def test_a_bridge_with_a_power_sensor_needs_its_shunt():
    with pytest.raises(ValueError, match="needs shunt_ohm"):
        Body.model_validate(fitted().model_dump(exclude_none=True) | {"sensors": {"power": True}})
