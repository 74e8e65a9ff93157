"""World files: how far the twin's robot and floor are from the robot file's ideal."""

import math
from pathlib import Path
from typing import Annotated

from pydantic import Field

from robotrl.files import schema
from robotrl.files.schema import FormatVersion, Name, Number, Section, Word
from robotrl.files.text import find_file

Scale = Annotated[Number, Field(ge=0.1, le=3)]
WideScale = Annotated[Number, Field(ge=0.1, le=10)]
Shift = Annotated[Number, Field(ge=-0.2, le=0.2)]
Spread = Annotated[Number, Field(ge=0, le=0.5)]


class World(Section):
    """A world file. Keys ending in `_sd` or `_scale` are ratios. Left out, each adds no flaw."""

    format_version: FormatVersion
    name: Name
    physics_step_s: Annotated[Number, Field(ge=0.0002, le=0.005)] = 0.005
    friction: Annotated[Number, Field(ge=0.05, le=2)] = 0.7
    slope_deg: Annotated[Number, Field(ge=-15, le=15)] | None = None  # positive rises ahead
    side_slope_deg: Annotated[Number, Field(ge=-15, le=15)] = 0.0  # positive falls to the left
    floor_sink_m: Annotated[Number, Field(ge=0, le=0.02)] = 0.0  # under the standing robot
    ridge_height_m: Annotated[Number, Field(ge=0, le=0.02)] = 0.0
    cable_drag: Annotated[Number, Field(ge=0, le=0.3)] = (
        0.0  # a pull back, as a share of the weight
    )
    wall_m: Annotated[Number, Field(ge=0.3, le=4)] = 2.0  # ahead of the range sensor

    # The same for every robot.
    servo_torque_scale: Scale = 1.0
    servo_speed_scale: Scale = 1.0
    servo_band_scale: WideScale = 1.0
    servo_spin_up_scale: Scale = 1.0
    servo_friction_scale: WideScale = 1.0
    servo_backlash_scale: WideScale = 1.0  # of the backlash and the deadband together
    servo_delay_scale: WideScale = 1.0
    battery_sag_scale: Scale = 1.0
    mass_scale: Scale = 1.0
    balance_forward_m: Shift = 0.0  # of the torso's centre of mass
    balance_left_m: Shift = 0.0
    leg_length_scale: Scale = 1.0
    link_flex_deg: Annotated[Number, Field(ge=0, le=30)] = 0.0  # under the listed stall torque
    weak_leg_scale: Scale = 1.0  # torque and speed of one leg
    weak_leg: Word | None = None  # left out, the seed chooses it

    # Drawn once for each robot.
    joint_offset_sd_deg: Annotated[Number, Field(ge=0, le=15)] = 0.0
    bent_link_sd: Annotated[Number, Field(ge=0, le=0.2)] = 0.0  # of a link's end, over its length
    sticky_joint: Spread = 0.0  # one joint's extra friction, as a share of its stall torque
    servo_sd: Spread = 0.0
    robot_veer_sd_deg_m: Annotated[Number, Field(ge=0, le=90)] = 0.0

    # Drawn for each walk.
    friction_sd: Spread = 0.0
    walk_veer_sd_deg_m: Annotated[Number, Field(ge=0, le=90)] = 0.0

    measuring_sd: Spread = 0.0
    imu_sd_deg: Annotated[Number, Field(ge=0, le=10)] = 0.0
    gyro_drift_sd_deg_s: Annotated[Number, Field(ge=0, le=10)] = 0.0
    range_sd_m: Spread = 0.0
    range_dropout: Spread = 0.0  # share of pings lost; a quarter as many more are stray echoes

    battery_fade: Spread = 0.0  # torque and speed lost by the time the battery is low
    battery_life_walks: Annotated[int, Field(ge=2)] | None = None  # left out, it never drains

    @property
    def fall_rad(self) -> tuple[float, float]:
        """How steeply the floor falls away ahead of the start, and to its left."""
        return -math.radians(self.slope_deg or 0), math.radians(self.side_slope_deg)


def load_world(name_or_path: str | Path) -> World:
    return schema.load(find_file(name_or_path, "sims", "world"), World)
