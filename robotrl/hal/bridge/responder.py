"""The board's side of a conversation, for the bridges that are written in Python."""

from abc import ABC, abstractmethod

from robotrl.hal.bridge.core import BridgeCore
from robotrl.hal.bridge.frames import Frame, FrameReader
from robotrl.hal.bridge.protocol import ANSWER_BIT, Info, Kind, Status


class Responder(ABC):
    """Answers HELLO with INFO, and every other request with STATUS."""

    core: BridgeCore
    _reader: FrameReader

    @abstractmethod
    def _greeted(self, hello: Frame) -> Info:
        """Begins a conversation, before the core hears of it."""

    @abstractmethod
    def _filled_in(self, status: Status, request: Frame) -> Status:
        """Adds the board's features and readings."""

    def _requests(self, data: bytes) -> list[Frame]:
        # Answering an answer would never end on a line that echoes.
        return [frame for frame in self._reader.feed(data) if not frame.kind & ANSWER_BIT]

    def _answer(self, request: Frame) -> bytes:
        core = self.core
        if request.kind == Kind.HELLO:
            info = self._greeted(request)
            core.greet(request.sequence)
            return Frame(Kind.INFO, request.sequence, info.pack()).encode()
        result, rejected = core.obey(request), self._reader.rejected % 256
        status = Status(result, core.state, 0, core.clock_ms % 2**32, rejected=rejected)
        return Frame(
            Kind.STATUS, request.sequence, self._filled_in(status, request).pack()
        ).encode()
