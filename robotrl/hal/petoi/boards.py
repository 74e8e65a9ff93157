"""The commands that differ between NyBoard and BiBoard: balance, sensing and playback."""

import math
from abc import ABC, abstractmethod

from robotrl.errors import LinkLost, LowBattery, NeedsHands, RobotError
from robotrl.gait.opencat import BIBOARD, NYBOARD, Behaviour
from robotrl.hal.guard import MAX_TILT_RAD, tilt_rad
from robotrl.hal.petoi import protocol
from robotrl.hal.petoi.console import ANSWER_S, Console
from robotrl.hal.petoi.protocol import Command, Identity
from robotrl.hal.robot import Telemetry

_MODELS = ("Bittle", "Bittle X")
# The first with a behaviour that can be interrupted, and with the attitude line read here.
_OLDEST_FIRMWARE = {NYBOARD: "240416", BIBOARD: "241206"}


class Firmware(ABC):
    """The host's handle on one board's firmware.

    Between calls the balance reflex is off, since it would move the legs unasked.
    """

    streams_attitude: bool  # tilt and heading, while it walks

    def __init__(self, console: Console, identity: Identity) -> None:
        self.console = console
        self.identity = identity
        self._told_of_low_power = False

    @abstractmethod
    def balance_off(self) -> None: ...

    @abstractmethod
    def sense(self) -> Telemetry:
        """Ask for fresh readings. Nothing may be playing."""

    @abstractmethod
    def play(self, behaviour: Behaviour) -> float:
        """Upload a behaviour, and return when it started, by the console's clock."""

    def begin_stream(self) -> None:  # noqa: B027
        """Have `streamed` follow the robot while it plays, if it can. `sense` ends this."""

    def streamed(self) -> Telemetry:
        return self._latest() if self.streams_attitude else Telemetry(self.console.clock())

    def replay(self) -> float:
        """Play the last upload again, which writes nothing. Return when it started."""
        self.console.ask(protocol.REPLAY)
        return self.console.clock()

    def halt(self, command: Command = protocol.IDENTIFY) -> None:
        """End a behaviour, as any command does. The firmware then eases to its standing pose."""
        self.console.ask(command)

    def sensors(self, sensed: Telemetry) -> set[str]:
        """Those behind these readings. A NyBoard gives no voltage, but warns when it is low."""
        return sensed.sensors | ({"battery"} if self.identity.board is NYBOARD else set())

    def angles_deg(self) -> list[int]:
        """Return the last commanded angles of all 16 joints."""
        if (angles := protocol.find_angles(self.console.ask(protocol.ANGLES))) is None:
            raise LinkLost(
                f"{self.console.link.port}: the robot's answer was garbled. Check the cable."
            )
        return angles

    def cut_pulses(self) -> None:
        self.console.ask(protocol.IDENTIFY)  # ends any earlier pause, which `p` would toggle
        self.console.ask(protocol.PAUSE)

    def rest(self) -> None:
        self.console.ask(protocol.REST)
        self.console.ask(protocol.IDENTIFY)  # the first command after it turns balance back on
        self.balance_off()

    def check_power(self) -> None:
        """Raise `LowBattery` on a new warning, but not on one printed during a battery change."""
        console = self.console
        console.listen(0)
        fresh_warning = console.low_power and not self._told_of_low_power
        console.low_power, self._told_of_low_power = False, fresh_warning
        if fresh_warning:
            raise LowBattery(
                "The robot reports low power. Charge its battery, or long-press the battery's "
                "button to switch it on."
            )

    def _latest(self) -> Telemetry:
        telemetry = Telemetry(self.console.clock(), *(self.console.attitude or ()))
        if telemetry.heading_rad is not None:
            telemetry.heading_rad *= self.identity.heading_sign
        return telemetry


class NyBoard(Firmware):
    streams_attitude = False  # it reads its IMU only while it balances

    _IMU_S = 0.05

    def __init__(self, console: Console, identity: Identity) -> None:
        super().__init__(console, identity)
        self._storing_s_per_byte = 0.0

    def balance_off(self) -> None:
        self._set_balance("g")

    def sense(self) -> Telemetry:
        self.console.attitude = None  # and stays so on builds that leave the IMU out
        self._set_balance("G")
        self.console.listen(self._IMU_S)
        self.console.ask(protocol.NYBOARD_TILT)
        self.balance_off()
        return self._latest()

    def play(self, behaviour: Behaviour) -> float:
        """Upload a behaviour, and estimate its start from `time_pass`, as the board is silent."""
        command = protocol.upload(behaviour.table)
        storing_s = self._storing_s_per_byte * len(command.data)
        self.console.send(command, storing_s)
        return self.console.clock() + storing_s

    def time_pass(self, behaviour: Behaviour) -> float:
        """Measure the firmware's time step by replaying a behaviour, which does mark its start."""
        console, command = self.console, protocol.upload(behaviour.table)
        sent_s = console.clock()
        if console.ask(command, 3 * ANSWER_S)[-1] == "K":
            raise RobotError(
                f"{console.link.port}: this firmware mode takes no uploaded skills. Upload the "
                "Standard mode with Petoi's Firmware Uploader."
            )
        with_storing_s = console.clock() - sent_s
        started_s = self.replay()
        if not console.listen(3 * ANSWER_S, protocol.BEHAVIOUR_ENDED):
            raise LinkLost(f"{console.link.port}: the robot stopped answering. Check its cable.")
        playing_s = console.clock() - started_s
        self._storing_s_per_byte = max(with_storing_s - playing_s, 0.0) / len(command.data)
        return playing_s / behaviour.passes

    def _set_balance(self, wanted_ack: str) -> None:
        if self.console.ask(protocol.NYBOARD_TOGGLE_BALANCE)[-1] != wanted_ack:
            self.console.ask(protocol.NYBOARD_TOGGLE_BALANCE)


class BiBoard(Firmware):
    streams_attitude = True

    _ATTITUDE_S = 0.21  # it ignores a request that comes sooner after the last

    def __init__(self, console: Console, identity: Identity) -> None:
        super().__init__(console, identity)
        self._on_its_side = False

    def balance_off(self) -> None:
        self.console.ask(protocol.BIBOARD_BALANCE_OFF)
        self.console.ask(protocol.IDENTIFY)  # gets past a second, look-alike ack

    def sense(self) -> Telemetry:
        console = self.console
        if self._on_its_side:
            if not console.listen(ANSWER_S, protocol.IDENTIFY.acks):
                raise NeedsHands("The robot lies on its side, and is deaf. Set it upright.")
            self._on_its_side = False
            self.cut_pulses()
        console.listen(0)
        seen = console.attitudes
        console.ask(protocol.BIBOARD_ATTITUDE)
        if console.attitudes == seen:
            console.listen(self._ATTITUDE_S)
            console.ask(protocol.BIBOARD_ATTITUDE)
        if console.attitudes == seen:
            raise RobotError(
                f"{console.link.port}: the robot's IMU gives no readings, so a fall would go "
                "unnoticed. Switch the robot off and on again."
            )
        telemetry = self._latest()
        if self.identity.reports_voltage:
            telemetry.battery_v = protocol.find_voltage(console.ask(protocol.BIBOARD_VOLTAGE))
        return telemetry

    def play(self, behaviour: Behaviour) -> float:
        self.console.ask(protocol.upload(behaviour.table))
        return self.console.clock()

    def begin_stream(self) -> None:
        self.console.ask(protocol.BIBOARD_STREAM_ATTITUDE)

    def halt(self, command: Command = protocol.IDENTIFY) -> None:
        """End a behaviour. A robot that ends on its side reads nothing until it is set upright."""
        try:
            super().halt(command)
        except LinkLost:
            fallen = (tilt_rad(self._latest()) or -math.inf) > MAX_TILT_RAD
            self._on_its_side = fallen and command == protocol.IDENTIFY
            raise
        self.balance_off()  # before firmware 260122, a behaviour that is cut short leaves it on

    def cut_pulses(self) -> None:
        if not self._on_its_side:
            super().cut_pulses()


def firmware_of(console: Console, identity: Identity) -> Firmware:
    """Return the handle for this board, refusing a robot that the driver could harm."""
    port, board = console.link.port, identity.board
    if identity.model not in _MODELS:
        raise RobotError(
            f"{port}: this is a {identity.model}, whose joints differ from a plain Bittle's. "
            f"Connect a {' or a '.join(_MODELS)}."
        )
    if identity.date < _OLDEST_FIRMWARE[board]:
        raise RobotError(
            f"{port}: the {board.name}'s firmware is from {identity.date}, and robotrl needs "
            f"{_OLDEST_FIRMWARE[board]} or later. Upgrade it with Petoi's Firmware Uploader."
        )
    return (NyBoard if board is NYBOARD else BiBoard)(console, identity)
