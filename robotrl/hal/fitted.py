"""Holds a robot to the sensors that its file declares."""

from collections.abc import Collection

from robotrl.body.description import Body
from robotrl.errors import RobotError

# By their keys in the robot file.
SENSOR_NAMES = {
    "imu": "tilt sensor",
    "battery": "battery sensor",
    "range": "range sensor",
    "power": "power sensor",
}


def missing_sensors(body: Body, fitted: Collection[str]) -> list[str]:
    return [key for key in SENSOR_NAMES if getattr(body.sensors, key) and key not in fitted]


def if_none_is_fitted(*keys: str) -> str:
    lines = " and ".join(f"`{key}: false`" for key in keys)
    return f"If none is fitted, write {lines} under `sensors` in the robot file."


def require_sensors(body: Body, fitted: Collection[str]) -> None:
    if missing := missing_sensors(body, fitted):
        names = " or ".join(SENSOR_NAMES[key] for key in missing)
        raise RobotError(
            f"{body.name}, sensors: the robot reports no {names}, though its file declares one, "
            f"so it is not moved. Run `robotrl doctor`. {if_none_is_fitted(*missing)}"
        )
