import re

import pytest

from robotrl.body.description import load_body
from robotrl.errors import InputError
from robotrl.hal.guard import require_calibration
from tests.bus.bench import rewired


def refusal(robot):
    with pytest.raises(InputError, match="not calibrated") as error:
        require_calibration(rewired(load_body(robot), every={"calibrated": False}))
    return str(error.value)


@pytest.mark.parametrize("robot", ["hexapod", "quad12-feetech", "quad12-dynamixel"])
def test_an_uncalibrated_robot_is_advised_to_copy_one_with_its_own_driver(robot):
    like = re.search(r"--like (\S+)", refusal(robot))[1]
    assert load_body(like).driver == load_body(robot).driver


def test_an_uncalibrated_bittle_is_sent_to_petois_app():
    message = refusal("bittle")
    assert "Joint Calibrator" in message and "robotrl calibrate" not in message
