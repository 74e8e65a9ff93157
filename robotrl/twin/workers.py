"""A worker process for each core."""

import signal
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager

# Unlike the standard library's pool, its workers do not run the user's script again.
from loky import ProcessPoolExecutor, cpu_count

_IDLE_S = 60  # so that none outlives a killed run for long
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")


@contextmanager
def worker_processes() -> Iterator[Executor]:
    """Starts the workers. Leaving the block kills them, whatever they are doing."""
    workers = ProcessPoolExecutor(
        cpu_count(),
        timeout=_IDLE_S,
        initializer=signal.signal,  # Ctrl-C is for this process to handle
        initargs=(signal.SIGINT, signal.SIG_IGN),
        env=_ONE_THREAD,
    )
    try:
        yield workers
    finally:
        workers.shutdown(kill_workers=True)
