"""Writes the report of a run, with its gaits replayed in the twin, or of several side by side."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from robotrl.bench.handover import handover
from robotrl.bench.journal import storage
from robotrl.bench.journal.records import BenchConfig
from robotrl.bench.journal.run import Run
from robotrl.bench.journal.specs import MeasuredGait
from robotrl.bench.operator import Operator
from robotrl.bench.outputs import best_checked, kept_notice
from robotrl.bench.trial import Bench
from robotrl.files.outputs import Outputs
from robotrl.files.sealed_page import require_replaceable, write_sealed
from robotrl.files.text import make_folder, unused_path
from robotrl.gait.family import Unwalkable
from robotrl.gait.named import NamedGait
from robotrl.hal.robot import Progress
from robotrl.hal.streaming import TICK_S
from robotrl.runs.bench import BenchSetup, open_bench
from robotrl.runs.next_steps import next_step, settling_steps
from robotrl.runs.predictions import predictions
from robotrl.twin.engines import NoEngine, engine_like
from robotrl.twin.robot import TwinRobot
from robotrl.twin.simulation import Twin
from robotrl.twin.world import load_world
from robotrl.ui.report.facts import gaits
from robotrl.ui.report.frame import Animation, Replay, ReplayFrame
from robotrl.ui.report.mismatches import mismatches
from robotrl.ui.report.overlay import entries, render_overlay
from robotrl.ui.report.page import Report, render

PAGE = "report.html"
FIGURES = "figures"
_FIGURES_THAT_LAPSE = {"influence", "check"}  # more trials, or a correction, can undo them
_TICKS_PER_FRAME = 2
_STEPPING_S = 4.0  # for both gaits, whatever their periods; the ramp out follows
_USUAL_NAME = Path("side-by-side.html")


def write_report(run: Run, folder: Path, outputs: Outputs) -> Path:
    """Writes the report in place of any earlier one, each file whole or not at all."""
    report = _report(run, folder)
    outputs.write(folder / PAGE, report.html)
    make_folder(folder / FIGURES)
    for name in sorted({*report.figures, *_FIGURES_THAT_LAPSE}):
        outputs.write(folder / FIGURES / f"{name}.svg", report.figures.get(name))
    return folder / PAGE


def write_copy(run: Run, folder: Path, out: Path) -> Path:
    """Writes the page alone, and changes nothing in the run's folder."""
    require_replaceable(out)
    write_sealed(out, _report(run, folder).html)
    return out


def _report(run: Run, folder: Path) -> Report:
    """The report of the run as of its best check."""
    kept = best_checked(run)
    step = next_step(run, folder)
    if run.spec.makes_set:  # whose page replays nothing
        return render(kept, Animation("", TICK_S, []), step=step)
    # One or two gaits are too few to judge the twin by.
    return render(kept, animate(kept), None if run.spec.only_measures else predictions(kept), step)


def animate(run: Run) -> Animation:
    """Replays its gaits in a dry run's own twin, or for a robot on a port in the flawless one."""
    header, world = run.header, run.config.world or load_world("ideal").plain()
    engine = engine_like(run.config.engine)
    config = BenchConfig(world=world, engine=engine, seed=run.config.seed, walk_s=2 * _STEPPING_S)
    setup = BenchSetup(run.space.family, config, yes=True, playback=header.playback)
    try:
        recorder = _PoseRecorder()
        with open_bench(setup, recorder) as bench:
            replays = [recorder.film(bench, gait) for gait in gaits(run)]
    except NoEngine as missing:
        replays = [Replay([], f"cannot be shown. {missing}")] * len(gaits(run))
    return Animation(world["name"], _TICKS_PER_FRAME * TICK_S, replays)


class _PoseRecorder(Operator):
    """An operator who records the twin's poses as it walks."""

    def film(self, bench: Bench, named: MeasuredGait) -> Replay:
        if named.parameters is None:
            return Replay([], "is a joint table or a skill, which is not replayed.")
        gait = NamedGait(named.name, named.parameters, reflex=named.reflex)
        robot = bench.guard.robot
        assert isinstance(robot, TwinRobot)
        try:
            self._walk = bench.plan_walk(gait, 0.0)
        except Unwalkable as error:  # an unfinished search may be centred on such a gait
            return Replay([], f"cannot be walked: {error}")
        self._twin, self._ticks = robot.twin, 0
        self._frames: list[ReplayFrame] = []
        robot.begin_trial(0, 0)
        result, _ = bench.attempt(self._walk, bench.controller(gait))
        return Replay(self._frames, result.reason and f"{result.outcome}: {result.reason}")

    def watch(self, progress: Progress) -> None:
        if self._ticks % _TICKS_PER_FRAME == 0:
            self._frames.append(_frame(self._twin))
        self._ticks += 1
        if self._ticks * TICK_S >= _STEPPING_S:
            self._walk.stop()


def _frame(twin: Twin) -> ReplayFrame:
    legs_m = twin.kinematics.points(twin.true_angles_rad)
    return ReplayFrame(
        np.round(np.multiply(1000, twin.position_m), 1).tolist(),
        [round(1000 * rad) for rad in (twin.roll_rad, twin.pitch_rad, twin.heading_rad)],
        [np.round(1000 * points, 1).tolist() for points in legs_m],
    )


def write_overlay(folders: Sequence[Path], out: Path | None) -> list[str]:
    """Writes the page, by default under an unused name, and returns what to say. No run changes."""
    path = out or unused_path(_USUAL_NAME)
    require_replaceable(path)
    latest = [(storage.Reader(folder).run, folder) for folder in folders]
    runs = [(best_checked(run), folder) for run, folder in latest]
    shown, steps = entries(runs), settling_steps(runs)
    warnings = mismatches({each.name: each.run for each in shown})
    write_sealed(path, render_overlay(shown, warnings, steps))
    notices = dict.fromkeys(filter(None, (kept_notice(*each) for each in latest)))
    refusals = {folder: handover(run).refusal for run, folder in runs if not run.spec.only_measures}
    return [
        *(f"Warning: {warning}" for warning in warnings),
        *notices,
        *(f"{folder}: {refusal}" for folder, refusal in refusals.items() if refusal),
        f"Wrote {path}.",
        "Only walks taken in turn can say which gait is better.",
        *(f"{step.purpose}\n  {step.command}" for step in steps),
    ]
