"""The pins of an ESP32 that runs the bridge, and which of them are safe to use.

The pins' roles are from the GPIO summaries in Espressif's ESP-IDF.
"""

from collections.abc import Collection
from typing import NamedTuple, Self

from pydantic import field_validator, model_validator

from robotrl.files.schema import Section, Word, refuse_key


class _Chip(NamedTuple):
    free: Collection[int]
    taken: dict[str, Collection[int]]  # by the reason
    analogue: Collection[int]
    most_servos: int  # one to each channel of its LEDC
    low_at_boot: Collection[int] = ()  # or no upload starts, so nothing may pull these up


_FLASH, _BOOT = "belongs to the module's flash or RAM", "decides how the chip boots"
_SERIAL, _INPUT = "carries the link to the computer", "is an input with no pull-up"
_CHIPS = {
    "esp32": _Chip(
        (4, 5, *range(13, 20), 21, 22, 23, 25, 26, 27, 32, 33),
        {_FLASH: range(6, 12), _BOOT: (0, 2, 12), _SERIAL: (1, 3), _INPUT: range(34, 40)},
        analogue=(4, 13, 14, 25, 26, 27, *range(32, 40)),
        most_servos=16,
        low_at_boot=(2,),
    ),
    "esp32-s2": _Chip(
        (*range(1, 19), 21, *range(33, 43)),
        {_FLASH: range(26, 33), _BOOT: (0, 45, 46), _SERIAL: (19, 20, 43, 44)},
        analogue=range(1, 19),
        most_servos=8,
    ),
    "esp32-s3": _Chip(
        (*range(1, 19), 21, *range(38, 43), 47, 48),
        {_FLASH: range(26, 38), _BOOT: (0, 45, 46), _SERIAL: (19, 20, 43, 44)},
        analogue=range(1, 19),
        most_servos=8,
    ),
}


class Esp32(Section):
    """GPIO numbers. A pin that is not named is left alone."""

    chip: Word = "esp32"
    sda_pin: int
    scl_pin: int
    output_enable_pin: int | None = None
    trigger_pin: int | None = None
    echo_pin: int | None = None
    battery_pin: int | None = None
    button_pin: int | None = None  # this and the LED are for an exported sketch
    led_pin: int | None = None
    servo_pins: tuple[int, ...] = ()  # of channel 0, 1 and so on, in place of a PCA9685

    @field_validator("chip")
    @classmethod
    def _is_ported(cls, chip: str) -> str:
        if chip not in _CHIPS:
            raise ValueError(f"the firmware is not ported to '{chip}'. Write {', '.join(_CHIPS)}")
        return chip

    @model_validator(mode="after")
    def _pins_are_safe(self) -> Self:
        chip = _CHIPS[self.chip]
        uses = [*self.single_pins.items(), *(("servo_pins", pin) for pin in self.servo_pins)]
        pins = [pin for _, pin in uses]
        for key, pin in uses:
            usable = set(chip.analogue if key == "battery_pin" else chip.free)
            if key in ("servo_pins", "trigger_pin", "led_pin"):
                usable.update(chip.low_at_boot)
            if pin is None or (pin in usable and pins.count(pin) == 1):
                continue
            cause = next((why for why, taken in chip.taken.items() if pin in taken), None)
            if pin in usable:
                cause = "is named twice"
            elif pin in chip.free:
                cause = "cannot read the battery"
            spare = ", ".join(map(str, sorted(usable.difference(pins))))
            raise refuse_key(
                key,
                f"GPIO {pin} {cause or 'is not usable'} on an {self.chip}. Use one of {spare}.",
            )
        if len(self.servo_pins) > chip.most_servos:
            raise refuse_key(
                "servo_pins", f"an {self.chip} drives at most {chip.most_servos}. Use a PCA9685."
            )
        if (self.trigger_pin is None) != (self.echo_pin is None):
            raise refuse_key("echo_pin", "it and trigger_pin go together. Give both or neither.")
        return self

    @property
    def single_pins(self) -> dict[str, int | None]:
        return {key: pin for key, pin in self if key.endswith("_pin")}
