"""Mini Pupper 2 and 2 Pro, through MangDang's esp32-proxy service.

Its servos take positions of 0 to 1023, which stand here for pulses. Channel 0 is servo 1.
"""

import math
import socket
import struct
from collections.abc import Callable, Mapping

from robotrl.errors import RobotError
from robotrl.hal.pi.back_end import BackEnd, Imu, ImuSample, use_instead

_SET_POSITIONS, _GET_IMU, _GET_POWER, _GET_TORQUES = 1, 4, 5, 6
_SET_POSITIONS_LENGTH = 38  # even on the Pro, whose packet is longer
_SERVOS = 12
_MIDDLE_US, _MIDDLE, _LAST_POSITION = 1500, 512, 1023
_PATIENCE_S = 0.1


class MiniPupper(BackEnd):
    default_device = "/tmp/esp32-proxy.socket"
    count_us = 2.0
    remedy = "Run `sudo systemctl restart esp32-proxy`, and start the bridge as the user ubuntu."
    makers_service = "robot.service"
    _is_pro = False
    _orders = struct.Struct("<12B12H")  # torques, then positions
    _torque_off, _torque_on = 0, 1

    def __init__(self, device: str) -> None:
        self.imu = _ProxiedImu(lambda: self._ask(_GET_IMU, "<6f"))
        self._device = device
        self._torques, self._positions = [self._torque_off] * _SERVOS, [_MIDDLE] * _SERVOS
        try:
            self._socket = self._connect()
        except OSError as fault:
            raise RobotError(f"{device}: {fault.strerror or fault}. {self.remedy}") from fault

    def require_match(self) -> None:
        """Either proxy accepts the other's packet, and then sends the servos to wrong places."""
        self.battery_v()  # the plain proxy meets an unknown request by repeating its last answer
        answer = self._exchange(bytes([2, _GET_TORQUES]))
        if (is_pro := answer[1:2] == bytes([_GET_TORQUES])) != self._is_pro:
            model, name = ("2 Pro", "mini-pupper-pro") if is_pro else ("2", "mini-pupper")
            raise RobotError(
                f"{self._device}: answers as a Mini Pupper {model} does. Check that it is one. "
                f"{use_instead(name)}"
            )

    def start(self) -> frozenset[int]:
        self.write(dict.fromkeys(range(_SERVOS), 0))
        return frozenset(range(_SERVOS))

    def write(self, counts: Mapping[int, int]) -> None:
        for channel, count in counts.items():
            self._torques[channel] = self._torque_on if count else self._torque_off
            if count:
                self._positions[channel] = self._position(count)
        self._ask(_SET_POSITIONS, "", self._orders.pack(*self._torques, *self._positions))

    def battery_v(self) -> float:
        return self._ask(_GET_POWER, "<2f")[0]

    def close(self) -> None:
        self._socket.close()

    def _position(self, count: int) -> int:
        offset = count - round(_MIDDLE_US / self.count_us)
        return min(max(_MIDDLE + offset, 0), _LAST_POSITION)

    def _connect(self) -> socket.socket:
        proxy = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        proxy.settimeout(_PATIENCE_S)
        try:
            proxy.connect(self._device)
        except OSError:
            proxy.close()
            raise
        return proxy

    def _ask(self, instruction: int, layout: str, payload: bytes = b"") -> tuple[float, ...]:
        """Each packet begins with its length and its instruction."""
        size, length = 2 + struct.calcsize(layout), _SET_POSITIONS_LENGTH if payload else 2
        answer = self._exchange(bytes([length, instruction]) + payload)
        if len(answer) != size or answer[:2] != bytes([size, instruction]):
            self._socket.close()
            raise OSError("esp32-proxy did not answer as it should")
        return struct.unpack(layout, answer[2:])

    def _exchange(self, packet: bytes) -> bytes:
        if self._socket.fileno() < 0:
            self._socket = self._connect()
        try:
            self._socket.send(packet)
            return self._socket.recv(256)
        except BaseException:
            self._socket.close()  # or a late answer would be taken for the next one
            raise


class MiniPupperPro(MiniPupper):
    """Its servos are always driven, up to a torque. Its firmware takes 0 or 1 to mean 150."""

    _is_pro = True
    _orders = struct.Struct("<12H12H")
    _torque_off, _torque_on = 2, 500  # the least that it passes on, and what MangDang walks with


class _ProxiedImu(Imu):
    """The proxy repeats its last reading for ever if the ESP32 stops. A live one has noise."""

    def __init__(self, ask: Callable[[], tuple[float, ...]]) -> None:
        self._ask = ask
        self._last: tuple[float, ...] = ()

    def start(self) -> bool:
        return any(self._ask())

    def read(self) -> ImuSample | None:
        before, self._last = self._last, self._ask()
        if self._last == before:
            return None
        return ImuSample(self._last[:3], [math.radians(rate) for rate in self._last[3:]])
