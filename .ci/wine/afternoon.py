"""Uses robotrl under Wine, in the folder that `.ci/windows` has set up."""

import json
import signal
import sys
from contextlib import contextmanager
from pathlib import Path
from subprocess import DEVNULL, PIPE, STDOUT, Popen

WINDOWS = ["wine", "python/python.exe", "-m", "robotrl"]
SHORT = ["--trials", "8", "--check-pairs", "2", "--walk-time", "1"]
DRY, ON_PORT = Path("dry run é"), Path("on port")


def start(*arguments, errors=PIPE):
    print("robotrl", *arguments, flush=True)
    # Wine cannot send output straight to a file. What it pipes is in Windows's code page.
    command = [*WINDOWS, *arguments]
    return Popen(command, stdin=DEVNULL, stdout=PIPE, stderr=errors, encoding="cp1252")


def finish(process, status=0):
    output, errors = process.communicate()
    said = f"Status {process.returncode}\n{output}{errors or ''}"
    assert process.returncode == status and "Traceback" not in said, said
    return output


def require_finished(run, output):
    result = json.loads(output)
    assert result["verdict"], result
    for name in ("journal.jsonl", "gait.yaml", "trials.csv"):
        assert (run / name).stat().st_size, name
    assert "cannot be shown" not in (run / "report.html").read_text(encoding="utf-8")
    return result


@contextmanager
def served_twin():
    serve = [sys.executable, "-m", "robotrl", "twin", "--fast", "--link", "link"]
    with Popen([*serve, "--engine", "mujoco"], stdout=PIPE, text=True) as twin:
        try:
            assert any(line.startswith("Ready") for line in twin.stdout)
            yield
        finally:
            twin.terminate()


def dry_run():
    design = ["--rehearse", "2000"]  # the smallest that starts worker processes
    result = require_finished(DRY, finish(start("tune", *SHORT, *design, "--out", DRY, "--json")))
    assert result["engine"] == "mujoco", result


def interrupted_run_on_a_port():
    bench = ["--port", "COM7", "--measure", "range", "--yes"]
    tune = start("tune", *SHORT, *bench, "--rehearse", "40", "--out", ON_PORT, errors=STDOUT)
    said = ""
    while "trial 2" not in said.lower():
        line = tune.stdout.readline()
        assert line, said
        said += line
    tune.send_signal(signal.SIGINT)  # which Wine delivers as the console's Ctrl-C
    finish(tune, status=130)
    assert "Traceback" not in said, said
    walked = (ON_PORT / "journal.jsonl").read_bytes()
    assert json.loads(walked.splitlines()[0])["spec"]["rehearsed"] == 40
    assert not (ON_PORT / "report.html").exists()

    require_finished(ON_PORT, finish(start("resume", ON_PORT, *bench[:2], "--yes", "--json")))
    resumed = (ON_PORT / "journal.jsonl").read_bytes()
    assert resumed.startswith(walked) and len(resumed) > len(walked)


def export():
    finish(start("export", ON_PORT, "--format", "csv", "--out", "gait.csv"))
    table = Path("gait.csv").read_bytes()
    assert table.count(b"\n") > 10 and b"\r\r" not in table


# Wine looks for the port as it starts, so the twin comes first.
with served_twin():
    dry_run()
    interrupted_run_on_a_port()
    export()
