"""A watchdog process that stops a built-in gait, which loops for ever, if robotrl dies."""

import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from robotrl.errors import RobotError
from robotrl.hal.link import Link
from robotrl.hal.petoi import protocol
from robotrl.hal.petoi.console import Console

_TRIES = 20  # the dead process may hold the port a moment longer than the pipe


@contextmanager
def watchdog(link: Link) -> Iterator[None]:
    """Run the watchdog for this block. It waits on a pipe that closes however robotrl ends."""
    with subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, link.port, str(link.baud)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        # So that it outlives a closed terminal, on POSIX and on Windows.
        start_new_session=True,
        creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
    ) as process:
        try:
            if not (process.stdout and process.stdout.readline()):
                raise RobotError(
                    "The process that guards a built-in gait did not start. Reinstall robotrl."
                )
            yield
        finally:
            process.kill()


def _watch(port: str, baud: int) -> None:
    print("ready", flush=True)
    sys.stdin.read()
    for _ in range(_TRIES):
        with suppress(RobotError), closing(Link(port, baud)) as link:
            console = Console(link)
            console.open()  # which halts the gait
            console.ask(protocol.REST)
            return
        time.sleep(0.05)


if __name__ == "__main__":
    _watch(sys.argv[1], int(sys.argv[2]))
