"""Reads and writes on the half-duplex wire that the servos share."""

import time
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress

from robotrl.errors import LinkLost
from robotrl.hal.bus.codec import BROADCAST, Packet, PacketReader, Register, Reply
from robotrl.hal.bus.family import Family, Fault, ServoState
from robotrl.hal.link import Link

BITS_PER_BYTE = 10
_TIMEOUT_S = 0.25
_LONGEST_TIMEOUTS = 6  # an answer later than this is taken for none, even when it is timed
_TURNAROUND_S = 0.003  # for USB to deliver a question, and a servo to begin its reply
_ADAPTER_LATENCY_S = 0.04  # an FTDI adapter may hold the last bytes back for 16 ms
_LONGEST_REPLY_DELAY_S = 0.0005
_TRIES = 3


def id_list(servos: Iterable[int]) -> str:
    ordered = sorted(servos)
    return f"ID{'s' if len(ordered) > 1 else ''} {', '.join(map(str, ordered))}"


class _LowLatencyLink(Link):
    def open(self) -> None:
        super().open()
        # On Linux this sets an FTDI adapter's latency timer to 1 ms. Other ports lack it.
        with self._port() as port, suppress(AttributeError, NotImplementedError, ValueError):
            port.set_low_latency_mode(True)  # type: ignore[union-attr]


class Bus:
    """The host's end of a servo bus.

    Replies are matched by ID and size, never by order, so one that is lost shifts nothing.
    """

    def __init__(self, family: Family, port: str, baud: int) -> None:
        self.family, self.codec, self.port = family, family.codec, port
        self.echoes = False  # whether the adapter has been heard to return what is sent
        self.stray_bytes = 0  # heard so far that were neither an echo nor a wanted reply
        self.loss_hint = ""  # a sentence on what, besides the cables, may spoil answers
        self._unloads_on: dict[int, int] = {}
        self._link = _LowLatencyLink(port, baud)
        self._reader = PacketReader(self.codec)
        self._questions: set[Packet] = set()
        self._clear_at = 0.0  # when the replies last asked for will have left the wire

    @property
    def baud(self) -> int:
        return self._link.baud

    def open(self, baud: int | None = None) -> None:
        self._link.baud = baud or self.baud
        self._link.open()
        self._unloads_on.clear()

    def close(self) -> None:
        self._link.close()

    def send(self, *packets: Packet) -> None:
        # The echo of a Feetech question is a well-formed reply, so it is known by its bytes.
        self._questions.update(packet for packet in packets if packet.servo != BROADCAST)
        self._link.write(b"".join(map(self.codec.encode, packets)))

    def request_all(self, register: Register, servos: Collection[int], *orders: Packet) -> None:
        """Send any orders and a sync read in one write. `listen` takes the replies."""
        packets = (*orders, self.codec.sync_read(register, servos))
        self._clear_at = time.perf_counter() + self._wire_s(packets, register, len(servos))
        self.send(*packets)

    def listen(
        self, register: Register, servos: Collection[int], wait_s: float
    ) -> dict[int, Reply]:
        """Collect the replies to `request_all`. Once they begin, the rest get only a short wait."""
        deadline, replies = time.perf_counter() + wait_s, dict[int, Reply]()
        while True:
            replies |= self._take(register, servos, deadline - time.perf_counter())
            now = time.perf_counter()
            if len(replies) == len(servos) or now >= deadline:
                return replies
            if replies:
                deadline = min(deadline, max(now, self._clear_at) + _ADAPTER_LATENCY_S)

    def drain(self) -> None:
        """Let replies that nobody waited for pass, since talking over them garbles both."""
        time.sleep(max(self._clear_at - time.perf_counter(), 0))
        self._link.discard_input()
        self._reader = PacketReader(self.codec)

    def read_each(self, register: Register, servos: Collection[int]) -> dict[int, Reply]:
        """Read each servo singly, as a silent one may hold up those after it in a sync read."""
        self.drain()
        replies: dict[int, Reply] = {}
        for servo in servos:
            question = self.codec.read(servo, register)
            self.send(question)
            self._gather(replies, register, servos, [servo], self._wire_s([question], register, 1))
        self._gather(replies, register, servos, servos, _TIMEOUT_S)
        return replies

    def round_trip_s(self, register: Register, servos: Collection[int]) -> float | None:
        """Time the first servo's answer, waiting far longer than other reads do."""
        self.drain()
        replies, asked_at, stray_before = dict[int, Reply](), {}, self.stray_bytes
        for servo in servos:
            question, asked_at[servo] = self.codec.read(servo, register), time.perf_counter()
            self.send(question)
            self._gather(replies, register, servos, [servo], self._wire_s([question], register, 1))
            if replies:
                break
        deadline = time.perf_counter() + _LONGEST_TIMEOUTS * _TIMEOUT_S
        while not replies:
            if self.stray_bytes > stray_before:  # a reply has begun, and may prove garbled
                deadline = min(deadline, time.perf_counter() + _ADAPTER_LATENCY_S)
            if (left_s := deadline - time.perf_counter()) <= 0:
                return None
            replies |= self._take(register, servos, left_s)
        seconds = time.perf_counter() - min(asked_at.get(servo, deadline) for servo in replies)
        self._gather(replies, register, servos, asked_at, seconds + _ADAPTER_LATENCY_S)
        return seconds

    def read(self, register: Register, servos: Collection[int]) -> dict[int, Reply]:
        """Read a register from as many of these servos as answer."""
        self.drain()
        self.request_all(register, servos)
        replies = self.listen(register, servos, self._clear_at - time.perf_counter() + _TIMEOUT_S)
        if silent := [servo for servo in servos if servo not in replies]:
            replies |= self.read_each(register, silent)
            # A late reply to the first question must not pass for one to the next.
            self._clear_at = time.perf_counter() + _ADAPTER_LATENCY_S
        else:
            self._clear_at = 0.0
        return replies

    def require(self, register: Register, servos: Collection[int]) -> dict[int, Reply]:
        replies: dict[int, Reply] = {}
        silent = list(servos)
        for _ in range(_TRIES):
            replies |= self.read(register, silent)
            if not (silent := [servo for servo in servos if servo not in replies]):
                return {servo: replies[servo] for servo in servos}
        raise self.silence(silent, everyone=not replies and len(servos) > 1)

    def values(self, register: Register, servos: Collection[int]) -> dict[int, int]:
        replies = self.require(register, servos)
        return {servo: self.codec.unpack(reply.data) for servo, reply in replies.items()}

    def states(self, servos: Collection[int]) -> dict[int, ServoState]:
        replies = self.require(self.family.state, servos)
        return {servo: self.family.parse_state(reply) for servo, reply in replies.items()}

    def faults(self, states: Mapping[int, ServoState]) -> list[tuple[int, Fault]]:
        flags = {servo: state.status for servo, state in states.items() if state.status}
        flags |= self._without_warnings(states)
        if flags and self.family.latched_faults:
            flags = self.values(self.family.latched_faults, flags)
        found = (
            (servo, fault)
            for servo, bits in flags.items()
            for mask, fault in self.family.faults.items()
            if bits & mask
        )
        return list(dict.fromkeys(found))

    def write(self, register: Register, values: Mapping[int, int], within: int = 0) -> set[int]:
        """Sync write and read back, since nothing acknowledges it. Returns who did not confirm."""
        unconfirmed = set(values)
        for _ in range(_TRIES):
            self.drain()
            self.send(self.codec.sync_write(register, values))
            for servo, reply in self.read(register, sorted(unconfirmed)).items():
                if abs(self.codec.unpack(reply.data) - values[servo]) <= within:
                    unconfirmed.remove(servo)
            if not unconfirmed:
                break
        return unconfirmed

    def silence(self, servos: Iterable[int], everyone: bool) -> LinkLost:
        if everyone:
            return LinkLost(
                f"{self.port}: the servos stopped answering. Check their power, and the cable "
                "from the adapter to the first servo."
            )
        return LinkLost(
            f"{self.port}: {id_list(servos)} stopped answering. Check the servo cables, starting "
            f"from the adapter. {self.loss_hint}".rstrip()
        )

    def _without_warnings(self, states: Mapping[int, ServoState]) -> dict[int, int]:
        """Return the other flags of each servo whose voltage flag is harmless."""
        if (warning := self.family.voltage_warning) is None:
            return {}
        warned = [
            servo
            for servo, state in states.items()
            if state.status & warning.mask and warning.low_v <= state.volts <= warning.high_v
        ]
        if unknown := [servo for servo in warned if servo not in self._unloads_on]:
            self._unloads_on |= self.values(warning.unload_on, unknown)
        return {
            servo: states[servo].status & ~warning.mask
            for servo in warned
            if not self._unloads_on[servo] & warning.mask
        }

    def _wire_s(self, packets: Iterable[Packet], register: Register, replies: int) -> float:
        size = sum(len(self.codec.encode(packet)) for packet in packets)
        size += replies * self.codec.reply_bytes(register)
        return size * BITS_PER_BYTE / self.baud + replies * _LONGEST_REPLY_DELAY_S + _TURNAROUND_S

    def _gather(
        self,
        replies: dict[int, Reply],
        register: Register,
        servos: Collection[int],
        awaited: Collection[int],
        wait_s: float,
    ) -> None:
        deadline = time.perf_counter() + wait_s
        while not replies.keys() >= set(awaited):
            if (left_s := deadline - time.perf_counter()) <= 0:
                break
            replies |= self._take(register, servos, left_s)

    def _take(self, register: Register, servos: Collection[int], wait_s: float) -> dict[int, Reply]:
        data, replies = self._link.read(wait_s), {}
        self.stray_bytes += len(data)
        for packet in self._reader.feed(data):
            reply = self.codec.to_reply(packet)
            if reply is None or packet in self._questions:
                self.echoes = True
            elif reply.servo in servos and len(reply.data) == register.size:
                replies[reply.servo] = reply
            else:
                continue
            self.stray_bytes -= len(self.codec.encode(packet))
        return replies
