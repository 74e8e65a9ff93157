"""The packets, registers and instructions that both bus protocols share."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from enum import IntEnum
from typing import ClassVar, NamedTuple

BROADCAST = 0xFE
_LONGEST_FRAME = 260  # so that a corrupt length cannot hold up what follows for long


class Instruction(IntEnum):
    PING = 0x01
    READ = 0x02
    WRITE = 0x03
    REG_WRITE = 0x04
    ACTION = 0x05
    REBOOT = 0x08
    SYNC_READ = 0x82
    SYNC_WRITE = 0x83


class Register(NamedTuple):
    address: int
    size: int = 1

    @property
    def end(self) -> int:
        return self.address + self.size


class Packet(NamedTuple):
    servo: int
    code: int  # an instruction, or whatever a reply has in its place
    data: bytes = b""


class Reply(NamedTuple):
    servo: int
    status: int
    data: bytes = b""


class Codec(ABC):
    """Builds one maker's packets, and converts them to and from bytes."""

    header: ClassVar[bytes]
    width: ClassVar[int]  # bytes in a frame's length, an address and a count

    @abstractmethod
    def encode(self, packet: Packet) -> bytes: ...

    @abstractmethod
    def decode(self, frame: bytes) -> Packet | None:
        """Decode one frame, or return None if it is damaged."""

    @abstractmethod
    def from_reply(self, reply: Reply) -> Packet: ...

    @abstractmethod
    def to_reply(self, packet: Packet) -> Reply | None:
        """Read a packet as a reply, or return None if it cannot be one."""

    @abstractmethod
    def pack(self, value: int, size: int) -> bytes: ...

    @abstractmethod
    def unpack(self, data: bytes) -> int:
        """Decode a register's value. A single byte has no sign."""

    def read(self, servo: int, register: Register) -> Packet:
        return Packet(servo, Instruction.READ, self._fields(*register))

    def sync_read(self, register: Register, servos: Iterable[int]) -> Packet:
        return Packet(BROADCAST, Instruction.SYNC_READ, self._fields(*register) + bytes(servos))

    def sync_write(self, register: Register, values: Mapping[int, int]) -> Packet:
        rows = (bytes([servo]) + self.pack(value, register.size) for servo, value in values.items())
        return Packet(BROADCAST, Instruction.SYNC_WRITE, self._fields(*register) + b"".join(rows))

    def reply_bytes(self, register: Register) -> int:
        return len(self.encode(self.from_reply(Reply(0, 0, bytes(register.size)))))

    def _fields(self, *numbers: int) -> bytes:
        return b"".join(number.to_bytes(self.width, "little") for number in numbers)


class PacketReader:
    """Finds the intact packets in a stream that may be split anywhere."""

    def __init__(self, codec: Codec) -> None:
        self._codec = codec
        self._buffer = bytearray()

    def feed(self, data: bytes) -> list[Packet]:
        codec, buffer, packets = self._codec, self._buffer, list[Packet]()
        length_at = len(codec.header) + 1
        body_at = length_at + codec.width
        buffer += data
        while (start := buffer.find(codec.header)) >= 0:
            del buffer[:start]
            if len(buffer) < body_at:
                return packets
            size = body_at + int.from_bytes(buffer[length_at:body_at], "little")
            # No servo has ID FF: that is a stray byte before a header.
            plausible = size <= _LONGEST_FRAME and buffer[length_at - 1] != 0xFF
            if plausible and len(buffer) < size:
                return packets
            packet = codec.decode(bytes(buffer[:size])) if plausible else None
            if packet:
                packets.append(packet)
                del buffer[:size]
            else:
                del buffer[0]
        del buffer[: 1 - len(codec.header)]
        return packets
