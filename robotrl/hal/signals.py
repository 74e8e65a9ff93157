"""Handlers that make every signal that ends the program take the same safe way out as Ctrl-C."""

import ctypes
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from types import FrameType

# A closed terminal is SIGHUP on POSIX. Ctrl-Z would freeze the robot mid-stride with its servos
# driven, so it ends the run too.
_ENDING = [
    getattr(signal, name)
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGTSTP", "SIGBREAK")
    if hasattr(signal, name)
]
_CONSOLE_ENDING = (2, 5, 6)  # CTRL_CLOSE_EVENT, CTRL_LOGOFF_EVENT and CTRL_SHUTDOWN_EVENT
_CONSOLE_GRACE_S = 5.0  # after which Windows ends the process anyway


def on_console_event(event: int) -> bool:
    """Interrupt the main thread when a Windows console closes, and give it time to finish.

    Windows calls this on a thread of its own, and ends the process as soon as it returns.
    """
    is_handling = callable(signal.getsignal(signal.SIGTERM))  # as within the blocks below
    if event not in _CONSOLE_ENDING or not is_handling:
        return False
    signal.raise_signal(signal.SIGINT)
    time.sleep(_CONSOLE_GRACE_S)
    return True


@cache
def _console_handler() -> object:
    """Register the Windows console handler, for good: removing one waits for it to return."""
    handler = None
    if sys.platform == "win32":
        handler = ctypes.WINFUNCTYPE(ctypes.c_int, ctypes.c_ulong)(on_console_event)
        ctypes.WinDLL("kernel32").SetConsoleCtrlHandler(handler, True)
    return handler


@contextmanager
def _handled_by(handler: Callable[[int, FrameType | None], None]) -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():
        yield  # signals only ever interrupt the main thread
        return
    # nohup ignores SIGHUP on purpose.
    wanted = [n for n in _ENDING if n.name != "SIGHUP" or signal.getsignal(n) != signal.SIG_IGN]
    previous = {number: signal.signal(number, handler) for number in wanted}
    _console_handler()
    try:
        yield
    finally:
        for number, earlier in previous.items():
            signal.signal(number, earlier)


def ending_as_interrupt() -> AbstractContextManager[None]:
    return _handled_by(signal.default_int_handler)


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Hold signals back until the block is done, so that a second Ctrl-C cannot cut it short."""
    received: list[int] = []
    try:
        with _handled_by(lambda number, _frame: received.append(number)):
            yield
    finally:
        if received:
            raise KeyboardInterrupt
