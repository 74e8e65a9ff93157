"""The drivers, by the name that a robot file gives."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pkgutil import resolve_name

from robotrl.body.catalogue import bus_driver, takes_pulses
from robotrl.body.description import Body
from robotrl.errors import InputError, suggest
from robotrl.hal.marker import served_twin
from robotrl.hal.robot import Robot
from robotrl.hal.setup import Finding, Guide

DRIVERS: dict[str, str] = {
    "bridge": "robotrl.hal.bridge.entry:DRIVER",
    "petoi": "robotrl.hal.petoi.entry:DRIVER",
    "feetech": "robotrl.hal.bus.entry:FEETECH",
    "dynamixel": "robotrl.hal.bus.entry:DYNAMIXEL",
}
_SHIPPED_ROBOTS = {"bridge": "quad12", "feetech": "quad12-feetech", "dynamixel": "quad12-dynamixel"}
_ON_A_PCA9685 = (None, "pca9685", "freenove", "freenove-v1")  # an Arduino can replace their Pi


@dataclass(frozen=True)
class Driver:
    """A protocol's entry points. Each function opens the port itself."""

    # Returns a connected, limp robot.
    connect: Callable[[Body, str], Robot]
    # Checks the link and what is on it, moving nothing. A fault that ends the checks is raised.
    examine: Callable[[Body, str], Iterator[Finding]]
    # Calibrates the named joints and leaves the robot limp. A text instead says why there is
    # nothing for robotrl to calibrate, and what to use.
    calibrate: Callable[[Guide, str, Sequence[str]], None] | str
    # Estimates the speed of a calibrated robot's servos, and saves it.
    time_servos: Callable[[Guide, str], None] | None = None
    # Finds how an IMU that the owner fitted is mounted, and saves it.
    orient_imu: Callable[[Guide, str], None] | None = None


def find_driver(body: Body) -> Driver:
    if body.driver not in DRIVERS:
        raise InputError(
            f"{body.name}, driver: '{body.driver}' is unknown. {suggest(body.driver, DRIVERS)}"
        )
    driver: Driver = resolve_name(DRIVERS[body.driver])
    return driver


def calibration_advice(body: Body) -> str:
    """Say what to do about joints that are not calibrated, with this robot's driver."""
    elsewhere = find_driver(body).calibrate
    if isinstance(elsewhere, str):
        return f"{elsewhere} Then write `calibrated: true` in each joint's wiring."
    like = _SHIPPED_ROBOTS.get(body.driver, "ROBOT")
    return (
        "Run `robotrl calibrate --robot robot.yaml --port PORT` on your own robot file. "
        f"To copy a shipped one, run `robotrl init --like {like} --out robot.yaml`."
    )


def undriven_servos(body: Body) -> Finding | None:
    """The problem, if the bridge would send pulses to servos that take none."""
    models = sorted(servo.model for servo in body.servos if not takes_pulses(servo.model))
    if not models or body.driver != "bridge" or (body.back_end or "").startswith("mini-pupper"):
        return None
    if driver := bus_driver(models[0]):
        return Finding(
            "driver",
            f"{models[0]} servos take no pulses, which are all that the bridge driver sends",
            f"Write `driver: {driver}` and `baud: 1000000`, with each servo's ID as its channel.",
        )
    return Finding(
        "driver",
        f"no driver speaks to {models[0]} servos, so this file suits only the twin",
        "Tune it without --port, and export the gait with --format csv for your own program.",
    )


def require_driven(body: Body, port: str) -> None:
    problem = undriven_servos(body)
    if problem and not served_twin(port):
        raise InputError(f"{body.name}, servo: {problem.detail}. {problem.remedy}")


def open_robot(body: Body, port: str) -> Robot:
    require_driven(body, port)
    return find_driver(body).connect(body, port)


def has_sketch(body: Body) -> bool:
    return body.driver == "bridge" and body.back_end in _ON_A_PCA9685 and not undriven_servos(body)
