"""From a name on the command line to something that can be walked."""

from dataclasses import replace
from pathlib import Path

from robotrl.bench.outputs import GAIT, kept_notice, run_if_unedited
from robotrl.bench.results import gait_status
from robotrl.bench.trial import Bench
from robotrl.errors import InputError, suggest
from robotrl.gait.family import GaitFamily, Unwalkable
from robotrl.gait.file import read_gait
from robotrl.gait.gait import Gait
from robotrl.gait.space import SearchSpace
from robotrl.gait.table import read_table
from robotrl.journal import storage
from robotrl.journal.run import Run

_SKILL = "skill:"
_TABLE_SUFFIXES = (".csv", ".tsv", ".txt")


def load_gait(name: str | Path, family: GaitFamily) -> Gait:
    """Loads `start`, `skill:NAME`, a gait file, a joint table or a run, if it can be walked."""
    return require_walkable(read_any_gait(name, family), family)


def read_any_gait(name: str | Path, family: GaitFamily) -> Gait:
    text, path = str(name), Path(name)
    if text.lower() == "start":
        return Gait("start", family.start)
    if text.lower().startswith(_SKILL):
        return Gait(text, family.start, skill=text[len(_SKILL) :])
    if not path.exists():
        raise InputError(
            f"{text}: no such file. Name a gait file, a joint table, a run's folder, or `start`."
        )
    if run := earlier_run(name):
        return _gait_of_run(text, run, storage.run_folder(path), family)
    if is_table(path):
        return read_table(path, family.body).as_gait(text, family)
    return read_gait(path, family)


def _gait_of_run(name: str, run: Run, folder: Path, family: GaitFamily) -> Gait:
    if (kept := run_if_unedited(run, file := folder / GAIT)) is None:
        note = f"{file} was edited, and is used as it is now. No check vouches for it."
        return replace(read_gait(file, family), name=name, notes=(note,))
    made_for = run.header.body.name
    if any(family.fault_in(*entry) for entry in kept.gait.items()):
        raise InputError(
            f"{name}: its gait, for {made_for}, is too large for {family.body.name}. Check --robot."
        )
    notes: tuple[str, ...] = () if kept is run else (str(kept_notice(run, folder)),)
    if kept.comparison and not all(limit.met for limit in kept.comparison.limits):
        notes += (f"{name}: {gait_status(kept)}",)
    return Gait(name, kept.gait, reflex=kept.reflex, made_for=made_for, notes=notes)


def require_walkable(gait: Gait, family: GaitFamily) -> Gait:
    try:
        gait.cycle(family)
    except Unwalkable as error:
        inside = SearchSpace(family).clipped(gait.parameters)
        beyond = ", ".join(name for name in inside if inside[name] != gait.parameters.get(name))
        raise InputError(
            f"{gait.name}: {family.body.name} cannot walk it: {error}. Check --robot, or make the "
            f"gait gentler{f', starting with {beyond}' if beyond else ''}."
        ) from error
    return gait


def is_gait_file(path: Path) -> bool:
    return str(path).lower() != "start" and path.is_file() and not is_table(path)


def is_table(path: Path) -> bool:
    return path.suffix.lower() in _TABLE_SUFFIXES


def earlier_run(name: str | Path) -> Run | None:
    folder = storage.run_folder(Path(name))
    return storage.Reader(folder).run if str(name).lower() != "start" and folder.is_dir() else None


def require_playable(gait: Gait, bench: Bench) -> None:
    """Checks a gait against this robot and runway, so that a refusal comes before any step."""
    robot, name = bench.guard.robot, bench.family.body.name
    for note in gait.notes:
        bench.operator.say(note)
    if gait.made_for not in (None, name):
        bench.operator.say(
            f"{gait.name} was made for {gait.made_for}, and is walked here by {name}. "
            "If that is not meant, give --robot."
        )
    try:
        bench.plan_walk(gait, 0.0)
    except Unwalkable as error:
        raise InputError(
            f"{gait.name}: {error}. Give a longer --runway, or a gentler gait."
        ) from error
    if gait.skill is None or gait.skill in robot.skills:
        return
    if not robot.skills:
        raise InputError(
            f"{gait.name}: built-in skills live in a robot's firmware, and this one has none. "
            "Give the --port of a Petoi robot, or a joint table of the skill."
        )
    raise InputError(f"{gait.name}: no such skill. {suggest(gait.skill, robot.skills)}")
