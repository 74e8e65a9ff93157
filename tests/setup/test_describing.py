"""A servo from its data sheet, the driver that it needs, and the questions about both."""

import sys

import pytest

from robotrl.body.catalogue import bus_driver, takes_pulses
from robotrl.body.description import load_body
from robotrl.cli.init import init
from robotrl.errors import InputError
from robotrl.hal.drivers import has_sketch, undriven_servos
from robotrl.setup.first_walk import FirstWalk
from robotrl.setup.servo_sheet import choose_servo, parse_speed_rad_s, parse_torque_n_m
from tests.setup.test_ruler import FLAGS, Keyboard
from tests.support import SHIPPED

DOG = "init --layout dog8 --length-m 15cm --width-m 9cm --thigh-m 6cm --shank-m 7cm --mass-kg 1"


@pytest.fixture(autouse=True)
def _first_stance(monkeypatch):
    """No stance is tried in the twin, which is the slow part."""
    monkeypatch.setattr(
        "robotrl.setup.init.choose_stance", lambda bodies: FirstWalk(next(bodies), "walks", 1)
    )


@pytest.fixture
def answering(tmp_path, monkeypatch):
    def run(answers, **flags):
        monkeypatch.setattr(sys, "stdin", Keyboard(answers.replace(";", "\n") + "\n"))
        monkeypatch.setattr("robotrl.setup.guide.flush_input", lambda: None)
        init(out=tmp_path / "r.yaml", **FLAGS | {"mass_kg": 1, "servo": None} | flags)
        assert not sys.stdin.read()
        return load_body(tmp_path / "r.yaml")

    return run


@pytest.mark.parametrize(
    "text", ["21.5kgcm", "21,5 kg·cm", "21.5 kgf.cm", "21.5KG/CM", "299 oz-in", "2.11", "2.11 N·m"]
)
def test_a_torque_is_read_as_data_sheets_write_it(text):
    assert parse_torque_n_m(text) == 2.11


@pytest.mark.parametrize(
    "text", ["0.14s/60", "0,14 sec/60°", "0.14 s / 60 deg", "71.4rpm", "428.6°/s", "7.48"]
)
def test_a_speed_is_read_as_data_sheets_write_it(text):
    assert parse_speed_rad_s(text) == 7.48


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("ds3218 --stall-torque-n-m 21.5cm", "is not a torque"),
        ("ds3218 --speed-rad-s 0s/60", "is not a speed"),
        ("ds3218 --stall-torque-n-m 2", "--speed-rad-s 0.14s/60"),
        ("ds3218 --stall-torque-n-m 21.5 --speed-rad-s 7", "(219 kg cm) is unlikely"),
        ("ds3218 --stall-torque-n-m 6.5 --speed-rad-s 7", "would outweigh this robot"),
        ("ds3218 --stall-torque-n-m 2 --speed-rad-s 0.14", "as in 0.14s/60"),
        ("ds3218 --stall-torque-n-m 2 --speed-rad-s 45", "add --yes"),
        ("mg90s --stall-torque-n-m 1.8", "mg90s has 0.18 N m"),
        ("xl330 --imu", "no IMU"),
    ],
)
def test_a_wrong_or_unlikely_figure_writes_nothing(flags, words, inline_cli, tmp_path):
    done = inline_cli(*f"{DOG} --servo {flags}".split())
    assert done.returncode == 2 and words in " ".join(done.stderr.split())
    assert not list(tmp_path.iterdir())


def test_an_owner_may_insist_and_is_told_that_no_imu_is_assumed(inline_cli, tmp_path):
    done = inline_cli(*f"{DOG} --servo mg90s --stall-torque-n-m 20kgcm --yes".split())
    assert "no IMU" in done.stdout and "--imu" in done.stdout
    assert load_body(tmp_path / "robot.yaml").servo.stall_torque_n_m == 1.96


@pytest.mark.parametrize(
    ("answers", "servo", "imu"),
    [
        ("DS3218;215;n;21.5;0.14;y", ("ds3218", 2.11, 7.48), True),
        ("DS3218;100;y;71.4 rpm;n", ("ds3218", 9.81, 7.48), False),
        ("mg99r;y;n", ("mg996r", 1.08, 8.1), False),
        ("Dynamixel XL430-W250-T", ("xl430", 1.4, 6), False),
    ],
)
def test_any_servo_and_the_imu_are_asked_about(answers, servo, imu, answering):
    body = answering(answers)
    assert (body.servo.model, body.servo.stall_torque_n_m, body.servo.speed_rad_s) == servo
    assert body.sensors.imu == imu


def test_a_five_bar_is_refused_before_it_is_measured(answering):
    with pytest.raises(InputError, match="five-bars"):
        answering("dog8;;5", layout=None)


@pytest.mark.parametrize(
    ("names", "driver", "pulses"),
    [
        ("XM430-W350-T xc330 2XL430 xh540 xm335 xl330-m077", "dynamixel", False),
        ("sts3250 ST3215 Feetech-STS3215-C018", "feetech", False),
        ("LX-224 HX-35H AX-12A MX-28 xl320 scs15 sts3032 DRS-0101", None, False),
        ("ds3218 LDX-218 hx5010 hs-311 sc-0254 mg92b", None, True),
    ],
)
def test_a_servos_name_says_what_drives_it(names, driver, pulses):
    for name in names.split():
        model = choose_servo(name, 2, 6).model
        assert (bus_driver(model), takes_pulses(model)) == (driver, pulses), name


def test_an_unlisted_bus_servo_gets_its_driver_and_ids(answering):
    body = answering("xm430;3 Nm;46 rpm")
    assert (body.driver, body.baud, body.servo.resolution_deg) == ("dynamixel", 1_000_000, 0.088)
    assert [joint.wiring.channel for joint in body.joints] == list(range(1, 13))
    as_pulses = body.model_copy(update={"driver": "bridge"})
    assert "driver: dynamixel" in undriven_servos(as_pulses).remedy and not has_sketch(as_pulses)


def test_servos_with_no_driver_are_never_sent_pulses(inline_cli, tmp_path):
    assert "suits only the twin" in inline_cli(*f"{DOG} --servo lx16a".split()).stdout
    robot, port = ("--robot", "robot.yaml"), ("--port", tmp_path / "port")
    for words in (
        ["doctor"],
        ["calibrate", *port],
        ["walk", "start", "--yes", "--runway", "1", *port],
        ["export", "start", "--format", "sketch", "--out", "sketch"],
    ):
        done = inline_cli(*words, *robot)
        assert done.returncode == 2 and "no driver speaks to lx16a" in done.stdout + done.stderr
    for kind in ("csv", "header"):
        assert (
            inline_cli("export", "start", "--format", kind, "--out", kind, *robot).returncode == 0
        )
    assert not list(tmp_path.rglob("*.ino"))


def test_every_shipped_robot_has_a_driver():
    assert not any(undriven_servos(load_body(name)) for name in SHIPPED)
