"""Freenove's robot dog: a PCA9685 and an MPU-6050, and an ADS7830 that reads the battery."""

from contextlib import suppress
from statistics import median

from robotrl.errors import RobotError
from robotrl.hal.pi.back_end import use_instead
from robotrl.hal.pi.back_ends.pca9685 import Pca9685

_ADS7830 = 0x48
_READ_CHANNEL_0 = 0x84
_SAMPLES = 3  # Freenove's code takes a median too


class Freenove(Pca9685):
    """With a shield of V2.0 or later."""

    remedy = "Switch on both of the shield's switches: `i2cdetect -y 1` must show 40."
    _full_scale_v = 10.0  # 5 V, behind a divider that halves
    # What two cells seem to give on the other shield. A flat battery may look just like that.
    _doubtful_v = (4.0, 5.8)
    _advice = f"Charge it, unless the shield is marked V1.0 to V1.9. {use_instead('freenove-v1')}"

    def require_match(self) -> None:
        with suppress(OSError):  # the bridge then says that it has no battery reading
            if self._doubtful_v[0] <= (volts := self.battery_v()) <= self._doubtful_v[1]:
                raise RobotError(f"Freenove's battery reads {volts:.1f} V. {self._advice}")

    def battery_v(self) -> float:
        return median(self._sample() for _ in range(_SAMPLES)) / 255 * self._full_scale_v

    def _sample(self) -> int:
        self.bus.write_byte(_ADS7830, _READ_CHANNEL_0)
        return self.bus.read_byte(_ADS7830)


class FreenoveV1(Freenove):
    """With a shield of V1.0 to V1.9, which divides the battery's voltage by three."""

    _full_scale_v = 15.0
    _doubtful_v = (8.8, 15.0)
    _advice = f"The shield is probably marked V2.0 or later. {use_instead('freenove')}"
