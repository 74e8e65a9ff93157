"""Brings a record of an older format up to date as it is read. The file itself is never changed."""

import math
from typing import Any

Json = dict[str, Any]

# As versions 1 and 2 wrote them into each journal.
_SERVO_FIGURES = ("stall_torque_n_m", "speed_rad_s", "lag_s", "deadband_deg", "resolution_deg")
_CATALOGUE = {
    "sg90": (0.15, 8.7, 0.03, 0.45, 0.44),
    "mg90s": (0.18, 10.5, 0.03, 0.3, 0.44),
    "mg996r": (1.08, 8.1, 0.04, 0.36, 0.44),
    "p1s": (0.29, 6.1, 0.03, 0.3, 1.0),
    "sts3215": (1.86, 5.3, 0.04, 0.088, 0.088),
    "xl330": (0.52, 10.8, 0.03, 0.088, 0.088),
    "xl430": (1.4, 6.0, 0.04, 0.088, 0.088),
    "lx16a": (1.67, 6.5, 0.04, 0.24, 0.24),
}


def from_version_1(record: Json, command: str | None) -> Json:
    """Returns the record as version 2 has it. `command` is the run's, once that is known."""
    kind = record["kind"]
    if "equipment" in record:
        record["config"] = record.pop("equipment")
    if kind == "run":
        _header(record)
    elif kind == "trial":
        _trial(record)
    elif kind == "comparison":
        _comparison(record, command == "steer")
    return record


def from_version_2(record: Json) -> Json:
    """Drops the servo figures that were the catalogue's, so that today's take their place."""
    if servo := record.get("body", {}).get("servo"):
        listed = zip(_SERVO_FIGURES, _CATALOGUE.get(servo["model"], ()), strict=False)
        for key in [key for key, value in listed if servo.get(key) == value]:
            del servo[key]
    record.get("spec", {}).get("prior", {}).pop("goal", None)  # no method reads it now
    return record


def _header(record: Json) -> None:
    spec = {"command": record.pop("command")}
    spec |= record.pop("search", {}) | record.pop("steering", {})
    if "out" in record:
        spec["out"] = record.pop("out")
    if "lessons" in (prior := spec.get("prior", {})):
        prior["warm_starts"] = list(map(_warm_start, prior.pop("lessons")))
    record["spec"] = spec


def _warm_start(lesson: Json) -> Json:
    walks = lesson["walks"]
    for walk in walks:
        walk["score"] = walk.pop("speed_m_s")
        walk["metrics"] = {"path_speed_m_s": walk["score"]}
    return {"walks": walks, "hyperparameters": {"path_speed_m_s": lesson["texture"]}}


def _trial(record: Json) -> None:
    if "heading_drift_rad" in record and record["stride_time_s"]:
        record.setdefault("turn_rad_s", record["heading_drift_rad"] / record["stride_time_s"])
    if reasoning := record.pop("reasoning", None):
        record["proposal"] = {key.removesuffix("_m_s"): value for key, value in reasoning.items()}
        if texture := reasoning["memory"].pop("texture", None):
            reasoning["memory"]["hyperparameters"] = {"path_speed_m_s": texture}


def _comparison(record: Json, is_steering: bool) -> None:
    """Version 1 gave every verdict on speed, and noted the drift beside it."""
    drifts_rad, cut_rad = record.pop("drifts_rad", None), record.pop("drift_cut_interval_rad", None)
    if not is_steering:
        record |= {"values": record["speeds_m_s"], "gain_interval": record["gain_interval_m_s"]}
        return
    low, high = map(math.degrees, cut_rad or (0, 0))
    record |= {
        "values": list(map(math.degrees, drifts_rad or (0, 0))),
        "gain_interval": (low, high),
        "verdict": "straighter" if low > 0 else "less straight" if high < 0 else "not proven",
    }
