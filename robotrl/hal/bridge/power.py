"""The servos' power from a bridge's current sensor, and what `doctor` says about the sensor."""

from robotrl.body.description import Body
from robotrl.hal.bridge.conversation import FLASH
from robotrl.hal.bridge.protocol import Info, MeterChip, Power
from robotrl.hal.setup import Finding, if_none_is_fitted

_FRESH_S = 0.1
_LEAST_BUS_MV = 2000  # under any servo's supply
_RANGE_V = {MeterChip.INA219: 0.32, MeterChip.INA226: 0.08192}
_OFFSET_UV = {MeterChip.INA219: 200, MeterChip.INA226: 10}  # the most that no current reads as
_PEAK_SHARE = 0.5  # of the servos' summed stall current, as for their supply in docs/hardware.md
_TOPIC = "power sensor"
_MOVE = "Bridge the sensor's A1 pad, which moves it to 0x44."


def power_w(power: Power | None, shunt_ohm: float | None, held_s: float = 0.0) -> float | None:
    """The power, if this reading measures it. `held_s` is the time since it arrived."""
    if power is None or shunt_ohm is None or power.age_ms / 1000 + held_s > _FRESH_S:
        return None
    if power.overloaded or power.shunt_uv <= 0 or power.bus_mv < _LEAST_BUS_MV:
        return None
    return power.shunt_uv / 1e6 / shunt_ohm * power.bus_mv / 1000


def clash(info: Info) -> str:
    """The cause and the remedy, for a board that reports `MeterChip.CLASH`."""
    return (
        f"a current sensor or other chip answers at I2C address {info.meter_address:#x}, which "
        f"is for a PCA9685. {_MOVE}"
    )


def power_finding(body: Body, info: Info, power: Power | None) -> Finding:
    """Judge the sensor by a reading of the limp robot."""
    chip, shunt_ohm = info.meter, body.sensors.shunt_ohm
    if chip is None or power is None:
        return _absence(body, info)
    name = f"{chip.name} at {info.meter_address:#x}"
    if power.age_ms / 1000 > _FRESH_S:
        return Finding(_TOPIC, f"{name} stopped answering", "Check its VCC, GND, SDA and SCL.")
    volts = power.bus_mv / 1000
    detail = f"{name}: {volts:.2f} V"
    if power.bus_mv < _LEAST_BUS_MV:
        remedy = "Switch the servo power on. Join its minus to GND, and an INA226's VBUS to IN-."
        return Finding(_TOPIC, detail, remedy)
    if power.shunt_uv < -_OFFSET_UV[chip]:
        remedy = "The shunt is reversed. Wire IN+ to the supply, and IN- to the servos."
        return Finding(_TOPIC, f"{detail}, and the current flows backwards", remedy)
    if shunt_ohm is None:
        remedy = "Add `shunt_ohm` under `sensors` in the robot file: a shunt marked R010 is 0.01."
        return Finding(_TOPIC, f"{detail}, across an unknown shunt", remedy)
    range_a = _RANGE_V[chip] / shunt_ohm
    peak_a = _PEAK_SHARE * sum(servo.stall_power_w for servo in body.servos) / volts
    smaller = f"Fit a shunt of {_RANGE_V[chip] / peak_a:.2g} ohm or less, and correct `shunt_ohm`."
    if power.overloaded:
        remedy = f"Look for a short circuit, or a loose shunt. {smaller}"
        return Finding(_TOPIC, f"{detail}, and overloaded while the servos are limp", remedy)
    amps = max(power.shunt_uv, 0) / 1e6 / shunt_ohm
    detail += f", {amps:.2f} A, {amps * volts:.2f} W; it saturates at {range_a:.1f} A"
    if range_a < peak_a:
        return Finding(_TOPIC, f"{detail}, and these servos may draw {peak_a:.1f} A", smaller)
    return Finding(_TOPIC, detail)


def _absence(body: Body, info: Info) -> Finding:
    if info.meter is MeterChip.CLASH:
        cause, _, remedy = clash(info).partition(". ")
        return Finding(_TOPIC, cause, remedy)
    if not body.sensors.power:
        return Finding(_TOPIC, "none found, so power is not measured")
    if info.meter is None:
        cause, remedy = "none that this older firmware knows", f"{FLASH}."
    elif info.meter is MeterChip.UNKNOWN:
        cause = f"the chip at I2C address {info.meter_address:#x} is not an INA219 or INA226"
        remedy = "If it is an INA219, unplug it for a moment, to clear another sketch's settings."
    else:
        cause = "none answers at I2C address 0x44 or 0x45"
        remedy = f"Check its VCC, GND, SDA and SCL wires. {_MOVE}"
    return Finding(_TOPIC, cause, f"{remedy} {if_none_is_fitted('power')}")
