"""Brings a record of an older format up to date as it is read. The file itself is never changed."""

import math
from typing import Any

Json = dict[str, Any]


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


def _header(record: Json) -> None:
    spec = {"command": record.pop("command")}
    spec |= record.pop("search", {}) | record.pop("steering", {})
    if "out" in record:
        spec["out"] = record.pop("out")
    if "lessons" in (prior := spec.get("prior", {})):
        prior["warm_starts"] = list(map(_warm_start, prior.pop("lessons")))
    record["spec"] = spec


def _warm_start(lesson: Json) -> Json:
    for walk in (walks := lesson["walks"]):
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
