import math
from functools import cache

import numpy as np
import pytest

from robotrl.bench.control.getup.policy import Policy, build_of
from robotrl.body.description import load_body
from robotrl.files import schema
from robotrl.twin.falls import Fall

BODY = load_body("quad12")
CROUCH = [0, 65, -130]
# Legs are left front, right front, right back and left back.
LIMP = [-28, 60, -85, 28, 38, -80, 28, 38, -83, -28, 42, -100]
FLAT = [-14, 108, -16, *CROUCH, *CROUCH, -14, 108, -16]
ON_LEFT_SIDE = Fall(np.radians(LIMP), math.radians(-58), 0.0)
ON_BACK = Fall(BODY.rest_rad, math.pi, 0.0)


def rule(lying_on, tilt_deg, pose, *chosen):
    return {"lying_on": lying_on, "tilt_deg": tilt_deg, "pose": pose, "next": chosen}


def policy_with(*rules, **poses_deg):
    usual = {"rest": CROUCH * 4, "limp on its belly": CROUCH * 4, "limp on its left side": LIMP}
    return Policy(
        format_version=1,
        robot="quad12",
        build=build_of(BODY),
        poses_deg=usual | {"flat": FLAT} | poses_deg,
        rules=rules,
    )


@cache
def working_policy():
    """It lays its lower legs flat, which drops it off them, and crouches."""
    return policy_with(
        rule("left side", 50, "limp on its left side", "flat"),
        rule("belly", 0, "flat", "rest"),
        rule("belly", 0, "limp on its belly", "rest"),
    )


@pytest.fixture
def policy_file(tmp_path):
    (path := tmp_path / "up.yaml").write_text(schema.dump(working_policy(), ""))
    return path
