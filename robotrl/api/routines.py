"""From a name on the command line to something that can be walked."""

from pathlib import Path

from robotrl.bench import journal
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
    """`start`, `skill:NAME`, a gait file, a joint table or a run's folder."""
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
        problems = (space.problem_with(*entry) for entry in run.gait.items())
        if any(problems):
            raise InputError(
                f"{text}: its gait, for {run.header.body.name}, is outside the bounds of "
                f"{space.body.name}. Name the run's robot with --robot."
            )
        routine = Routine(text, run.gait, reflex=run.reflex, made_for=run.header.body.name)
    elif is_table(path):
        routine = read_table(path, space.body).as_routine(text, space)
    else:
        routine = read_gait(path, space)
    try:
        routine.cycle(space)
    except Unwalkable as error:
        raise InputError(
            f"{text}: {space.body.name} cannot walk it: {error}. Check --robot and the units, or "
            "make the gait gentler."
        ) from error
    return routine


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
