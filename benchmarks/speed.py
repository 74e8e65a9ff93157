"""How fast and how large robotrl itself is, on Linux: `python -m benchmarks.speed [WORD...]`.

It prints a Markdown table of every command and API call that needs neither a person nor hardware.
Only the first `tune` designs at full size. With words, it leaves out that and the twins' rates,
and times only the rows that hold one, after those that make their inputs.
"""

import os
import pty
import select
import shlex
import subprocess
import sys
import time
from contextlib import closing, suppress
from itertools import chain, cycle, islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

from robotrl.bench.journal import storage
from robotrl.bench.operator import Operator
from robotrl.body.description import load_body
from robotrl.gait.family import GaitFamily
from robotrl.gait.named import NamedGait
from robotrl.runs.bench import open_bench
from robotrl.runs.options import describe_bench
from robotrl.twin.engines import ENGINES
from robotrl.twin.population import Population, plausible_twins
from robotrl.twin.quick_walk import SETTLED_S
from tests.urdf.builder import Builder

SMALLEST, LARGEST = "bittle", "hexapod"
FORMATS = {SMALLEST: "petoi", LARGEST: "sketch"}
LONG_RUN = 600  # trials, where a default run has at most 60
ONLY_ON_THE_LARGEST = ("`design`", "`identify`", "`study`", "`gaitset`", "`drive()`")  # for time
ANY_ROBOT = ("tune", "--help", "ports", "firmware --out firmware", "markers")
_TRIALS = """
with robotrl.connect("{robot}") as bench:
    start = {{each.name: each.start for each in bench.parameters}}
    for step in range(%d):
        gait = start | {{"duty": start["duty"] + step / 1e4}}
        print(bench.walkable(gait), bench.trial(gait).speed_m_s)"""
_COMMANDS = """
with robotrl.drive("{gaits}") as robot:
    for _ in range(%d):
        print(robot.command(0.05, 10).time_s)"""


class Row(NamedTuple):
    """A command, or Python that names `robotrl`, and the same on ten times the input."""

    label: str
    usual: str
    tenfold: str | None = None


INPUTS = (
    Row("`doctor`, the first time", "doctor --robot {robot}"),
    Row("`tune`, 10 trials, no design", "tune --robot {robot} --rehearse 0 --trials 10 --out run"),
    Row("`export` as a table", "export run --format csv --out table.csv"),
)
ROWS = (
    Row(
        "`init`, and of a model of 900 links",
        "init --like {robot}",
        "init --urdf long.urdf --servo mg90s --out long.yaml",
    ),
    Row("`camera`", "camera --robot {robot} --source twin"),
    Row("`walk`", "walk run"),
    Row("`compare`", "compare start run"),
    Row("`report`", "report run", "report long"),
    Row("`watch`", "watch run", "watch long"),
    Row("`correct`", "correct run 5 20cm", "correct long 5 20cm"),
    Row("`resume`, to the verdict", "resume run --trials 11", "resume long"),
    Row(
        "`fit`",
        "fit table.csv --robot {robot} --out fit.yaml",
        "fit long.csv --robot {robot} --out long-fit.yaml",
    ),
    Row(
        "`export` for the board",
        "export table.csv --robot {robot} --format {form} --out board",
        "export long.csv --robot {robot} --format {form} --out long_board",
    ),
    Row("`design`, 600 walks", "design --robot {robot} --rehearse 600 --out design.yaml"),
    Row("`identify`", "identify run --out world.yaml"),
    Row(
        "`study`, 2 runs",
        "study --robot {robot} --method gradient --rehearse 0 --seeds 2 --trials 2 --out s",
    ),
    Row("`steer`, 10 walks", "steer run --trials 10 --check-pairs 3 --out steered.yaml"),
    Row("`getup`, 40 tries", "getup --robot {robot} --episodes 40 --falls 4 --out up.yaml"),
    Row("`gaitset`", "gaitset run --out set.yaml"),
    Row("`drive`, 20 s", "drive {gaits} --script lap.csv", "drive {gaits} --script laps.csv"),
    Row("`connect()`, 2 trials", _TRIALS % 2, _TRIALS % 20),
    Row(
        "`tune()` and `resume()`, 2 trials each",
        'robotrl.tune("{robot}", rehearse=0, trials=2, check_pairs=0, out="api")\n'
        'robotrl.resume("api", trials=4)',
    ),
    Row("`drive()`, 100 commands", _COMMANDS % 100, _COMMANDS % 1000),
)


def trial_rate(robot: str, engine: str) -> float:
    """Times real time, for whole trials: kinematics, a new scene, servos, sensors and the guard."""
    with open_bench(describe_bench(robot, engine=engine), Operator()) as bench:
        gait, began_s = NamedGait("start", bench.family.start), time.process_time()
        for _ in range(10):
            bench.attempt(bench.plan_walk(gait, 0.0))
        return bench.guard.robot.twin.time_s / (time.process_time() - began_s)


def quick_rate(robot: str, engine: str) -> float:
    """Times real time, for 32 quick walks in each of two twins."""
    family = GaitFamily(load_body(robot))
    twins, cycles = plausible_twins(family.body, 2, seed=0) * 32, [family.cycle(family.start)] * 64
    with closing(Population(family.body, engine)) as walker:
        walker.walk(twins, cycles, 0.1)  # which builds the twins
        began_s = time.process_time()
        walks = walker.walk(twins, cycles, 1.2)
        return sum(SETTLED_S + walk.time_s for walk in walks) / (time.process_time() - began_s)


def rough_rate(robot: str) -> float:
    """Times real time, for a generation of a design: 64 gaits in each of four twins."""
    family = GaitFamily(load_body(robot))
    twins, cycles = plausible_twins(family.body, 4, seed=0), [family.cycle(family.start)] * 64
    with closing(Population(family.body)) as walker:
        walker.walk_roughly([twins], cycles, 0.1)
        began_s = time.process_time()
        walks = chain(*walker.walk_roughly([twins], cycles, 1.2))
        return sum(SETTLED_S + walk.time_s for walk in walks) / (time.process_time() - began_s)


def timed(command: str, folder: Path) -> str:
    """Runs it on a terminal with no live view. Gives its seconds, longest silence and megabytes."""
    python = ["-c", f"import robotrl\n{command}"]
    arguments = python if "robotrl." in command else ["-m", "robotrl", *shlex.split(command)]
    settings = os.environ | {"TERM": "dumb", "XDG_CACHE_HOME": str(folder / "cache")}
    screen, terminal = pty.openpty()
    streams = {"stdin": subprocess.DEVNULL, "stdout": terminal, "stderr": terminal}
    began_s = heard_s = time.monotonic()
    process = subprocess.Popen([sys.executable, *arguments], cwd=folder, env=settings, **streams)
    os.close(terminal)
    said, silence_s, most_kb = b"", 0.0, 0
    with suppress(OSError):  # which is how a terminal says that its program has ended
        while True:
            most_kb = max(most_kb, peak_kb(process.pid))
            if select.select([screen], [], [], 0.05)[0]:
                silence_s, heard_s = max(silence_s, time.monotonic() - heard_s), time.monotonic()
                said += os.read(screen, 65536)
    os.close(screen)
    assert process.wait() == 0, f"{command}\n{said[-1000:].decode(errors='replace')}"
    return f"{time.monotonic() - began_s:.1f} ({silence_s:.1f}), {most_kb / 1024:.0f}"


def peak_kb(pid: int | str) -> int:
    """The most memory that a process has held, with that of its workers."""
    with suppress(OSError, IndexError):  # it has just ended
        own = int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0])
        lists = Path(f"/proc/{pid}/task").glob("*/children")
        children = [child for each in lists for child in each.read_text().split()]
        # Until a child has begun its own program, it shows its parent's memory.
        workers = [
            each for each in children if b"loky" in Path(f"/proc/{each}/cmdline").read_bytes()
        ]
        return own + sum(map(peak_kb, workers))
    return 0


def write_inputs(folder: Path) -> None:
    """Scripts to drive, and the long journal, table and model."""
    for name, laps in ("lap.csv", 1), ("laps.csv", 10):
        rows = "8,0.05,0\n2,0,30\n" * 2 * laps
        (folder / name).write_text(f"duration_s,forward_m_s,turn_deg_s\n{rows}")
    heading, *frames = [row.partition(",") for row in (folder / "table.csv").read_text().split()]
    rows = [f"{n * float(frames[1][0]):.5f},{frame[2]}" for n, frame in enumerate(frames * 10)]
    (folder / "long.csv").write_text("\n".join(["".join(heading), *rows]))
    lengthen_run(folder / "run", folder / "long")
    lengthen_model(Builder(folder, "dog").path, folder / "long.urdf")


def lengthen_run(source: Path, folder: Path) -> None:
    """Repeats a run's search, and leaves one trial and the check to do."""
    run = storage.Reader(source).run
    trials = list(run.scored["baseline"])
    for place, trial in enumerate(islice(cycle(run.scored["search"]), LONG_RUN)):
        proposal = trial.proposal.model_copy(update={"iteration": place // 2 + 1})
        trials.append(trial.model_copy(update={"proposal": proposal}))
    header = run.header.model_copy(update={"trials": LONG_RUN + 1, "may_stop": None})
    with storage.create(folder, header) as journal:
        for number, trial in enumerate(trials, start=1):
            journal.append(trial.model_copy(update={"number": number}))


def lengthen_model(source: Path, out: Path) -> None:
    """Fixes 900 small parts to the torso, as a CAD program's export has for its screws."""
    model = source.read_text()
    torso = model.partition('<link name="')[2].partition('"')[0]
    screws = "".join(
        f'<link name="screw{n}"><visual><geometry><sphere radius="0.001"/></geometry></visual>'
        f'</link><joint name="hole{n}" type="fixed"><parent link="{torso}"/>'
        f'<child link="screw{n}"/></joint>'
        for n in range(900)
    )
    out.write_text(model.replace("</robot>", f"{screws}</robot>"))


def print_row(row: Row, folder: Path) -> None:
    """Only the largest robot gets a gait set. The smallest drives its plain gait."""
    cells = []
    for robot, command in (SMALLEST, row.usual), (LARGEST, row.usual), (LARGEST, row.tenfold):
        gaits = "set.yaml" if (folder / robot / "set.yaml").exists() else "run"
        names = {"robot": robot, "gaits": gaits, "form": FORMATS[robot]}
        is_timed = command and not (robot == SMALLEST and row.label.startswith(ONLY_ON_THE_LARGEST))
        cells.append(timed(command.format(**names), folder / robot) if is_timed else "")
    print(f"| {row.label} | {' | '.join(cells)} |", flush=True)


def main(words: list[str]) -> None:
    if not words:
        print(f"quad12's quick walks: {quick_rate('quad12', 'mujoco'):.0f} times real time.")
        print(f"In simplified physics: {rough_rate('quad12'):.0f} times real time.")
        for engine in ENGINES:
            rate = median(trial_rate("quad12", engine) for _ in range(3))
            print(f"Its trials in {engine}: {rate:.0f} times real time.")
    with TemporaryDirectory() as name:
        folder = Path(name)
        print("\nSeconds (the longest silence), and peak MB, with nothing cached at first.\n")
        print(f"| | `{SMALLEST}` | `{LARGEST}` | Ten times the input |\n|---|---|---|---|")
        for robot in SMALLEST, LARGEST:
            (folder / robot).mkdir()
        for row in INPUTS:
            print_row(row, folder)
        for robot in SMALLEST, LARGEST:
            write_inputs(folder / robot)
        for row in ROWS:
            if not words or any(word in row.label for word in words):
                print_row(row, folder)
        print("\n| | `quad12`, or no robot |\n|---|---|")
        for command in ANY_ROBOT[bool(words) :]:
            print(f"| `{command.split()[0]}` | {timed(command, folder)} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
