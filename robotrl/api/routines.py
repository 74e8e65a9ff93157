"""From a name on the command line to something that can be walked."""

from dataclasses import replace
from pathlib import Path

from robotrl.bench import journal
from robotrl.bench.handover import GAIT, held_in, kept_notice
from robotrl.bench.run import Run
from robotrl.bench.trial import Bench
from robotrl.errors import InputError, suggest
from robotrl.gait.file import read_gait
from robotrl.gait.routine import Routine
from robotrl.gait.space import GaitSpace, Unwalkable
from robotrl.gait.table import read_table

_SKILL = "skill:"
_TABLE_SUFFIXES = (".csv", ".tsv", ".txt")


def load_routine(name: str | Path, space: GaitSpace) -> Routine:
    """`start`, `skill:NAME`, a gait file, a joint table or a run's folder, if it can be walked."""
    return require_walkable(read_routine(name, space), space)


def read_routine(name: str | Path, space: GaitSpace) -> Routine:
    text, path = str(name), Path(name)
    if text.lower() == "start":
        return Routine("start", space.start)
    if text.lower().startswith(_SKILL):
        return Routine(text, space.start, skill=text[len(_SKILL) :])
    if not path.exists():
        raise InputError(
            f"{text}: no such file. Name a gait file, a joint table, a run's folder, or `start`."
        )
    if run := earlier_run(name):
        return _run_routine(text, run, journal.run_folder(path), space)
    if is_table(path):
        return read_table(path, space.body).as_routine(text, space)
    return read_gait(path, space)


def _run_routine(name: str, run: Run, folder: Path, space: GaitSpace) -> Routine:
    if (kept := held_in(run, file := folder / GAIT)) is None:
        note = f"{file} was edited, and is used as it is now. No check vouches for it."
        return replace(read_gait(file, space), name=name, notes=(note,))
    made_for = run.header.body.name
    if any(space.problem_with(*entry) for entry in kept.gait.items()):
        raise InputError(
            f"{name}: its gait, for {made_for}, is too large for {space.body.name}. Check --robot."
        )
    notes = () if kept is run else (str(kept_notice(run, folder)),)
    return Routine(name, kept.gait, reflex=kept.reflex, made_for=made_for, notes=notes)


def require_walkable(routine: Routine, space: GaitSpace) -> Routine:
    try:
        routine.cycle(space)
    except Unwalkable as error:
        inside = space.clipped(routine.gait)
        beyond = ", ".join(name for name in inside if inside[name] != routine.gait[name])
        raise InputError(
            f"{routine.name}: {space.body.name} cannot walk it: {error}. Check --robot and the "
            f"units, or make the gait gentler{f', starting with {beyond}' if beyond else ''}."
        ) from error
    return routine


def is_gait_file(path: Path) -> bool:
    return str(path).lower() != "start" and path.is_file() and not is_table(path)


def is_table(path: Path) -> bool:
    return path.suffix.lower() in _TABLE_SUFFIXES


def earlier_run(name: str | Path) -> Run | None:
    folder = journal.run_folder(Path(name))
    return journal.Reader(folder).run if str(name).lower() != "start" and folder.is_dir() else None


def require_playable(routine: Routine, bench: Bench) -> None:
    """On this robot and this runway, so that a refusal comes before the first step."""
    robot, name = bench.guard.robot, bench.space.body.name
    for note in routine.notes:
        bench.operator.say(note)
    if routine.made_for not in (None, name):
        bench.operator.say(
            f"{routine.name} was made for {routine.made_for}, and is walked here by {name}. "
            "If that is not meant, give --robot."
        )
    try:
        bench.plan_walk(routine, 0.0)
    except Unwalkable as error:
        raise InputError(
            f"{routine.name}: {error}. Give a longer --runway, or a gentler gait."
        ) from error
    if routine.skill is None or routine.skill in robot.skills:
        return
    if not robot.skills:
        raise InputError(
            f"{routine.name}: built-in skills live in a robot's firmware, and this one has none. "
            "Give the --port of a Petoi robot, or a joint table of the skill."
        )
    raise InputError(f"{routine.name}: no such skill. {suggest(routine.skill, robot.skills)}")
