"""The servo hardware that a Pi can drive, by the name that `--back-end` or a robot file gives."""

BACK_ENDS = {
    "pca9685": "robotrl.hal.pi.back_ends.pca9685:Pca9685",
    "freenove": "robotrl.hal.pi.back_ends.freenove:Freenove",
    "freenove-v1": "robotrl.hal.pi.back_ends.freenove:FreenoveV1",
    "robot-hat": "robotrl.hal.pi.back_ends.robot_hat:RobotHat",
    "mini-pupper": "robotrl.hal.pi.back_ends.mini_pupper:MiniPupper",
    "mini-pupper-pro": "robotrl.hal.pi.back_ends.mini_pupper:MiniPupperPro",
}
