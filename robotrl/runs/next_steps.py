"""The command that is worth typing next after a run, and those that settle several."""

from collections.abc import Sequence
from pathlib import Path

from robotrl.bench.check import MOST_REPEATS, is_finished
from robotrl.bench.handover import handover, inherited_reason
from robotrl.bench.journal.run import Run
from robotrl.bench.journal.specs import CompareSpec, MeasuringSpec
from robotrl.bench.journal.storage import resume_command
from robotrl.bench.objectives import objective_of
from robotrl.errors import command
from robotrl.files.text import shipped_files, unused_path
from robotrl.hal.drivers import has_sketch
from robotrl.learn import MOST_TRIALS
from robotrl.runs.gaits import GaitSource
from robotrl.twin.world import load_world
from robotrl.ui.wording import NextStep

Stored = tuple[Run, Path]

_FEWEST_MORE_TRIALS = 30  # enough for an iteration of any method
_USUAL_RUNWAY_M = 1.5
_WORLD, _ROBOT, _PORT = "WORLD.yaml", "ROBOT.yaml", "PORT"
_PLACEHOLDERS = {_PORT: "port, runway", _ROBOT: "robot file", _WORLD: "world file"}


def next_step(run: Run, folder: Path | None) -> NextStep | None:
    """The one thing to do after a run. Only a run that measures may have no folder."""
    spec = run.spec
    if isinstance(spec, MeasuringSpec):
        return _after_measuring(run, spec, folder)
    assert folder
    if run.dead_end:
        purpose = "This run cannot go on. Mend the cause that it gave, and begin a new one."
        return _step(purpose, "tune", **_goal(run), **_bench(run), **_robot(run))
    if spec.makes_set and is_finished(run):
        if inherited_reason(run, run.start):  # so it would be refused
            return None
        return _step("Drive the robot with this set.", "drive", _word(folder), port=run.config.port)
    is_ended = run.comparison or not (run.is_searching or run.budget.check_pairs)
    if spec.is_resumable and not is_ended:
        return NextStep("Carry on from where the run stopped.", resume_command(folder, run))
    handed = handover(run)
    check = handed.run.comparison if handed.is_tuned else None
    if check and check.verdict == objective_of(run).verdicts[0]:
        return _use(handed.run, folder)
    if handed.is_tuned and not check:
        return _against_start(run, folder)
    if not spec.is_resumable:
        return None
    total = run.budget.trials + max(_FEWEST_MORE_TRIALS, run.budget.trials // 2)
    more = resume_command(folder, run, min(total, MOST_TRIALS))
    return NextStep("Search for longer, and check again.", more)


def settling_steps(runs: Sequence[Stored]) -> list[NextStep]:
    """Commands that walk each run's gait against the first run's, on one bench."""
    runs = [each for each in runs if each[0].spec.only_measures or handover(each[0]).gait]
    if not runs:
        return []
    holders: list[Stored] = []
    for run, folder in runs:
        if not any(_gait_key(run) == _gait_key(other) for other, _ in holders):
            holders.append((run, folder))
    # The latest bench is the likeliest still to be there, and a real robot outranks a twin.
    host = max(runs, key=lambda each: (not each[0].header.simulated, each[0].header.unix_time_s))[0]
    first, *others = (_gait_name(*each) for each in holders)
    if not others:
        return [_against_start(host, first, "These runs hold one and the same gait. ")]
    flags = _bench(host)
    if len({run.spec.objective for run, _ in runs}) == 1:
        flags = _goal(host) | flags
    bodies = [run.header.body for run, _ in runs]
    if any(body != bodies[0] for body in bodies) or not all(_gait_key(run)[0] for run, _ in runs):
        flags |= _robot(host)
    return [
        _step(f"Walk {first} and {other} in turn, for a verdict.", "compare", first, other, **flags)
        for other in others
    ]


def _use(run: Run, folder: Path) -> NextStep:
    """Takes a proven gait to the robot."""
    gait, body = _word(folder), run.header.body
    if run.header.simulated:
        bench = {"port": _PORT, "runway": _USUAL_RUNWAY_M}
        if body.uncalibrated and body.driver != "petoi" and not run.config.robot_file:
            bench["robot"] = _ROBOT
        if run.spec.trains_reflex:
            return _step("See how straight your robot walks with it.", "walk", gait, **bench)
        # Not from this gait, which is bolder than a real robot should begin with.
        return _step("Tune your robot in the same way.", "tune", **_goal(run) | _robot(run) | bench)
    if body.driver == "petoi":
        what, name, file = "a Petoi skill", "petoi", "skill.h"
    elif has_sketch(body):
        what, name, file = "an Arduino sketch that walks with no laptop", "sketch", "sketch"
    else:
        what, name, file = "a table of joint angles", "csv", "gait.csv"
    out = unused_path(folder / file)
    return _step(f"Export it as {what}.", "export", gait, format=name, out=_word(out))


def _after_measuring(run: Run, spec: MeasuringSpec, folder: Path | None) -> NextStep | None:
    names = [gait.name for gait in spec.gaits]
    if not spec.has_objective:
        if run.falls:  # so the gait is no start for a search
            return None
        names = [_gait_name(run, folder)] if folder else names
    flags, check, winner = _goal(run) | _bench(run) | _robot(run), run.comparison, names[0]
    if isinstance(spec, CompareSpec):
        better, worse = objective_of(run).verdicts
        if not check or check.verdict not in (better, worse):
            pairs = min(run.header.check_pairs * (2 if check else 1), MOST_REPEATS)
            purpose = "Walk more pairs, which can show a smaller difference."
            return _step(purpose, "compare", *names, repeats=pairs, **flags)
        winner = names[check.verdict == better]
    if GaitSource(winner).is_start:
        return _step("Search for a better gait.", "tune", **flags)
    if GaitSource(winner).is_skill:
        purpose = "A built-in skill cannot be tuned. Tune a gait, to set against it."
        return _step(purpose, "tune", **flags)
    return _step(
        f"Search for a better gait, starting from {winner}.", "tune", start=winner, **flags
    )


def _against_start(run: Run, gait: Path | str, reason: str = "") -> NextStep:
    against = run.spec.against
    other = "your existing gait" if against else "the robot's usual starting gait"
    purpose = f"{reason}Walk it in turn with {other}, for a fresh verdict."
    name = gait if isinstance(gait, str) else _word(gait)
    return _step(
        purpose, "compare", against.name if against else "start", name, **_goal(run), **_bench(run)
    )


def _step(purpose: str, /, *words: str, **flags: object) -> NextStep:
    if own := [what for word, what in _PLACEHOLDERS.items() if word in flags.values()]:
        purpose += f" Give your own {' and '.join(', '.join(own).rsplit(', ', 1))}."
    return NextStep(purpose, command(*words, **flags))


def _word(path: Path) -> str:
    """A path that a command will not take for a flag, the starting gait or a skill."""
    source = GaitSource(path)
    return "./" * (source.is_start or source.is_skill or source.name[0] == "-") + source.name


def _gait_name(run: Run, folder: Path) -> str:
    """The name by which a command finds the run's gait. A comparison's is its second."""
    if isinstance(run.spec, MeasuringSpec):
        *first, gait = run.spec.gaits
        if first or gait.parameters is None or handover(run).gait is None:
            return gait.name
    return _word(folder)


def _gait_key(run: Run) -> tuple[object, object]:
    """What tells one run's gait from another's: parameters and reflex, or else a name."""
    if not isinstance(run.spec, MeasuringSpec):
        kept = handover(run).gait
        return kept and kept.parameters, kept and kept.reflex
    gait = run.spec.gaits[-1]
    return gait.parameters, gait.reflex if gait.parameters else gait.name


def _goal(run: Run) -> dict[str, object]:
    objective = run.spec.objective
    return {
        "objective": None if objective in ("speed", "straightness") else objective,
        "require": [f"{each.metric}{each.relation}{each.bound:g}" for each in run.spec.limits],
    }


def _robot(run: Run) -> dict[str, object]:
    name = run.header.body.name
    return {
        "robot": run.config.robot_file
        or (name if name in shipped_files("calibrations") else _ROBOT)
    }


def _bench(run: Run) -> dict[str, object]:
    """The flags that put the run's bench together again, less those that are defaults."""
    config, world = run.config, None
    if config.world and config.world != load_world("lab").plain():
        name = config.world["name"]
        is_shipped = name in shipped_files("sims") and (
            load_world(name).plain() == config.world or not config.engine  # the old twin's had less
        )
        world = name if is_shipped else _WORLD
    return {
        "port": config.port,
        "runway": config.runway_m,
        "measure": None
        if config.measure == ("tape" if config.port else "twin")
        else config.measure,
        "camera": config.camera_file,
        "lines": config.lines_m,
        "world": world,
        "engine": config.engine,
        "seed": None if config.port else config.seed or None,  # it draws the twin's flaws
    }
