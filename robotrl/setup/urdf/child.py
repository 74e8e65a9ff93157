"""Runs a library's reader in a process of its own, so that no file can hang or crash this one."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from robotrl.errors import InputError

MAX_S = 30.0
# Of processor time, so that a busy computer refuses no sound model. One takes a tenth of this.
_WORK_S = 2.0
_WORK_S_PER_BYTE = 1e-6  # more, for meshes
_MAX_MEMORY_BYTES = 2 * 1024**3


def read_in_child(reader: str, path: Path, limit_s: float = MAX_S) -> Any:
    """What the function `reader`, given as module:name in this package, makes of the file."""
    # The working folder may be the model's, so no module is taken from it.
    modules = os.pathsep.join([str(Path(__file__).parents[3]), os.environ.get("PYTHONPATH", "")])
    try:
        done = subprocess.run(
            [sys.executable, "-P", "-m", __name__, reader, str(path), str(_WORK_S)],
            env=os.environ | {"PYTHONPATH": modules.strip(os.pathsep), "OPENBLAS_NUM_THREADS": "1"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=limit_s,
        )
    except subprocess.TimeoutExpired:
        raise InputError(
            f"{path}: not read within the limit of {MAX_S:g} s. Check that it is the right file."
        ) from None
    if sys.platform != "win32" and done.returncode == -signal.SIGPROF:
        raise InputError(
            f"{path}: takes far more work to read than any robot needs. Check its macros, "
            "includes and copies."
        )
    if done.returncode:
        last_words = done.stderr.decode(errors="replace").strip().rpartition("\n")[2][:200]
        raise InputError(
            f"{path}: its reader failed ({last_words or done.returncode}). Export it again."
        )
    answer = json.loads(done.stdout.splitlines()[-1])  # a library may print before it
    if "refusal" in answer:
        raise InputError(answer["refusal"])
    return answer["result"]


def allow_for(mesh: bytes) -> None:
    """Gives the reader that runs in this process more time, for a mesh that it has read."""
    if sys.platform == "win32":
        return
    if left_s := signal.getitimer(signal.ITIMER_PROF)[0]:
        signal.setitimer(signal.ITIMER_PROF, left_s + _WORK_S_PER_BYTE * len(mesh))


def _serve(reader: str, path: str, work_s: str) -> None:
    if sys.platform == "linux":  # the others have no such limit, or do not enforce it
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
        if not 0 <= soft < _MAX_MEMORY_BYTES:
            resource.setrlimit(resource.RLIMIT_DATA, (_MAX_MEMORY_BYTES, hard))
    read = resolve_name(f"{__package__}.{reader}")
    if sys.platform != "win32":  # its signal ends the process, even within a library's own code
        signal.signal(signal.SIGPROF, signal.SIG_DFL)
        signal.setitimer(signal.ITIMER_PROF, float(work_s))
    try:
        answer = {"result": read(Path(path))}
    except InputError as error:
        answer = {"refusal": str(error)}
    print(f"\n{json.dumps(answer)}")


if __name__ == "__main__":
    _serve(*sys.argv[1:])
