"""Linux's I2C bus, as the back ends share it."""

from smbus2 import SMBus

from robotrl.errors import RobotError
from robotrl.hal.pi.back_end import BackEnd


class I2cBackEnd(BackEnd):
    default_device = "/dev/i2c-1"  # on pins 3 and 5

    def __init__(self, device: str) -> None:
        self.bus = SMBus()
        try:
            self.bus.open(device)
        except OSError as fault:
            self.bus.close()
            raise RobotError(f"{device}: {_explain(fault)}") from fault

    def close(self) -> None:
        self.bus.close()


def _explain(fault: OSError) -> str:
    if isinstance(fault, FileNotFoundError):
        return "there is no such I2C bus. Switch it on with `sudo raspi-config nonint do_i2c 0`."
    if isinstance(fault, PermissionError):
        return (
            "you have no permission to use the I2C bus. Run `sudo usermod -aG i2c $USER`, then log "
            "out and in again."
        )
    return f"this does not open as an I2C bus ({fault.strerror}). Check --device."
