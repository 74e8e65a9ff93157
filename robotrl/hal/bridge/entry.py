"""The bridge's entry in the table of drivers."""

from robotrl.hal.bridge.calibration import calibrate
from robotrl.hal.bridge.doctor import examine
from robotrl.hal.bridge.driver import BridgeRobot
from robotrl.hal.bridge.imu_survey import orient_imu
from robotrl.hal.bridge.timing import time_servos
from robotrl.hal.drivers import Driver

DRIVER = Driver(BridgeRobot, examine, calibrate, time_servos, orient_imu)
