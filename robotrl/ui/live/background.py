"""Keeps a view's drawing from delaying poses."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

# Python's default of 5 ms would let the drawing thread hold a pose back, each time it gets a turn.
_THREAD_TURN_S = 0.0002  # the longest that a pose waits for the drawing thread


@contextmanager
def sparing_poses() -> Iterator[None]:
    """Shortens threads' turns, and the garbage collections that drawing sets off."""
    usual_s = sys.getswitchinterval()
    sys.setswitchinterval(_THREAD_TURN_S)
    gc.freeze()  # a search of all that is imported takes three ticks
    try:
        yield
    finally:
        gc.unfreeze()
        sys.setswitchinterval(usual_s)
