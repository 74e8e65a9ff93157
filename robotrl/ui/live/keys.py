"""Single keys, read on a thread of their own so that looking for one never delays a pose."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from queue import SimpleQueue
from typing import IO

from blessed import Terminal

from robotrl.ui.text import flush_input

ENTER, BACKSPACE, ESCAPE = "\n", "\b", "\x1b"
UP, DOWN, RIGHT, LEFT = "\x1b[A", "\x1b[B", "\x1b[C", "\x1b[D"
_NAMED = {
    "KEY_UP": UP,
    "KEY_DOWN": DOWN,
    "KEY_RIGHT": RIGHT,
    "KEY_LEFT": LEFT,
    "KEY_ENTER": ENTER,
    "KEY_BACKSPACE": BACKSPACE,
    "KEY_DELETE": BACKSPACE,
    "KEY_ESCAPE": ESCAPE,
}


@contextmanager
def reading_keys(screen: IO[str], keys: SimpleQueue[str]) -> Iterator[None]:
    # With styling on, it would query the terminal, and wait 10 s for one that does not answer.
    terminal, done = Terminal(stream=screen, force_styling=None), threading.Event()

    def read() -> None:
        with suppress(OSError, EOFError):  # a closed terminal ends the run by its signal
            while not done.is_set():
                key = terminal.inkey(timeout=0.05, esc_delay=0.02)
                if pressed := _NAMED.get(key.name or "", "" if key.is_sequence else str(key)):
                    keys.put(pressed)

    reader = threading.Thread(target=read, daemon=True)
    with terminal.cbreak():
        reader.start()
        try:
            yield
        finally:
            done.set()
            reader.join(1)


def has_keys(screen: IO[str]) -> bool:
    return sys.stdin is not None and sys.stdin.isatty() and screen.isatty()


@contextmanager
def fresh_keys(screen: IO[str]) -> Iterator[SimpleQueue[str]]:
    """The keys pressed from now on."""
    keys: SimpleQueue[str] = SimpleQueue()
    flush_input()
    with reading_keys(screen, keys):
        yield keys


@contextmanager
def stop_key(screen: IO[str]) -> Iterator[tuple[str, Callable[[], bool]]]:
    """The name of what stops a motion, and a test of whether it has been pressed."""
    if has_keys(screen):
        with fresh_keys(screen) as keys:
            yield "Any key", lambda: not keys.empty()
    else:  # lines that are piped in were written before the motion began
        yield "Ctrl-C", lambda: False
