"""A joint's own servo counts wherever a servo's figures do."""

from types import SimpleNamespace

import pytest

from robotrl.body.description import load_body
from robotrl.hal.bridge.power import power_finding
from robotrl.hal.bridge.protocol import MeterChip
from robotrl.hal.bridge.pulses import Pulses
from robotrl.hal.mismatch import twin_mismatch
from robotrl.setup.doctor import check_file
from robotrl.twin.ports import publish
from tests.bus.bench import with_servos

QUAD = load_body("quad12")


def test_doctor_says_how_each_servos_figures_are_known():
    body = with_servos(QUAD, {"speed_rad_s": 9}, left_front_knee="sg90")
    details = [finding.detail for finding in check_file(body, None, lambda family: family.start)]
    assert "12 mg90s and sg90 servos" in details[0]
    assert details[1].startswith("mg90s, assumed: stall_torque_n_m 0.18, band_deg 12,")
    assert details[2:4] == [
        "mg90s, from the file: speed_rad_s 9",
        "sg90 in left_front_knee, measured: speed_rad_s 10.2, band_deg 30, spin_up_s 0.025, "
        "delay_s 0.026",
    ]


def test_a_slower_servo_has_a_lower_slew_limit():
    usual = Pulses(QUAD).limits()
    slowed = Pulses(with_servos(QUAD, left_front_knee={"speed_rad_s": 5.25})).limits()
    shares = [slowed[channel][-1] / usual[channel][-1] for channel in usual]
    assert shares == pytest.approx([1, 1, 0.5, *9 * [1]])


def test_one_hungry_servo_raises_the_peak_current():
    body = with_servos(QUAD, {"stall_power_w": 2}, left_front_knee={"stall_power_w": 38})
    body = body.model_copy(update={"sensors": body.sensors.model_copy(update={"shunt_ohm": 0.1})})
    info = SimpleNamespace(meter=MeterChip.INA226, meter_address=0x44)
    power = SimpleNamespace(age_ms=0, bus_mv=6000, shunt_uv=100, overloaded=False)
    assert "may draw 5.0 A" in power_finding(body, info, power).detail


@pytest.mark.parametrize(
    ("joints", "words"),
    [
        ({}, "mg90s and sg90 servos against mg90s"),
        ({"right_front_knee": "sg90"}, "its servos in other joints"),
    ],
)
def test_a_served_twin_with_other_servos_is_noticed(tmp_path, joints, words):
    twin = with_servos(QUAD, left_front_knee="sg90")
    with publish(link := tmp_path / "link", twin):
        assert words in twin_mismatch(with_servos(QUAD, **joints), str(link))
        assert twin_mismatch(twin.model_copy(update={"legs": twin.legs[::-1]}), str(link)) is None
