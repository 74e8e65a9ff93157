"""The settings that bus servos are walked with, which whatever plays an export must repeat."""

from dataclasses import dataclass

from robotrl.body.description import Body
from robotrl.hal.bus.dynamixel import DYNAMIXEL
from robotrl.hal.bus.family import Family
from robotrl.hal.bus.feetech import FEETECH

_FAMILIES = {"feetech": FEETECH, "dynamixel": DYNAMIXEL}


@dataclass(frozen=True)
class BusSettings:
    family: Family
    gains: dict[str, int | None]  # by joint. None is the servo's own, which robotrl leaves alone

    @property
    def sentence(self) -> str:
        joints: dict[int | None, list[str]] = {}
        for name, gain in self.gains.items():
            joints.setdefault(gain, []).append(name)
        gains = "; ".join(
            f"{gain or 'as stored in the servo'}" + f" for {', '.join(names)}" * (len(joints) > 1)
            for gain, names in joints.items()
        )
        writes = ", then ".join(
            f"{value} to address {register.address}"
            for register, value in self.family.full_speed.items()
        )
        return (
            "It needs the servos set as robotrl sets them, after each power-up. Lift the "
            f"acceleration cap: write {writes}. Then set the position gain, at address "
            f"{self.family.p_gain.address}: {gains}."
        )


def bus_settings(body: Body) -> BusSettings | None:
    """None if its servos are not on a bus."""
    if body.driver not in _FAMILIES:
        return None
    gains = (servo.position_gain for servo in body.servos)
    return BusSettings(_FAMILIES[body.driver], dict(zip(body.joint_names, gains, strict=True)))
