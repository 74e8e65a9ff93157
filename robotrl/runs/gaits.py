"""Turns a name on the command line into a gait, and checks that it can be walked."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path

from robotrl.bench.handover import Handover, handover, inherited_reason, latest_evidence
from robotrl.bench.journal import storage
from robotrl.bench.journal.run import Run
from robotrl.bench.journal.specs import GaitSetSpec, MeasuringSpec
from robotrl.bench.outputs import GAIT, LATEST, is_edited, kept_notice, latest_status
from robotrl.bench.set_survey import standing
from robotrl.bench.trial import Bench
from robotrl.errors import InputError, command, suggest
from robotrl.files import schema
from robotrl.gait import skill_file
from robotrl.gait.family import GaitFamily, Unwalkable
from robotrl.gait.file import GaitFile, read_gait
from robotrl.gait.named import NamedGait, Source
from robotrl.gait.space import SearchSpace
from robotrl.gait.table import read_table
from robotrl.runs.direction import require_measurable
from robotrl.twin.start import cautious_start

_SKILL = "skill:"
_TABLE_SUFFIXES = (".csv", ".tsv", ".txt", *skill_file.SUFFIXES)


class GaitSource:
    """What a gait's name stands for: `start`, `skill:NAME`, a run, a joint table or a gait file."""

    def __init__(self, name: str | Path, angle_unit: str | None = None) -> None:
        self.name, self.path = str(name), Path(name)
        self.angle_unit = angle_unit  # of a table's headings that name none
        self.folder = storage.run_folder(self.path)  # if it is a run
        self.is_start = self.name.lower() == "start"
        self.is_skill = self.name.lower().startswith(_SKILL)
        self.is_table = self.path.suffix.lower() in _TABLE_SUFFIXES

    @cached_property
    def run(self) -> Run | None:
        """The run that it names, if it names one. Refuses a set that falls have ruled out."""
        if self.is_start or not self.folder.is_dir():
            return None
        run = storage.Reader(self.folder).run
        if isinstance(run.spec, GaitSetSpec):
            _require_sound_set(run, self.folder)
        return run

    @property
    def is_gait_file(self) -> bool:
        return not (self.is_start or self.is_table) and self.path.is_file()

    @cached_property
    def handed(self) -> Handover | None:
        """What is handed over, if it names a run or a run's gait.yaml, and nobody edited that."""
        run = self.run or self._run_that_wrote(GAIT)
        is_overruled = self.run and is_edited(self.run, self.folder / GAIT)
        return handover(run) if run and not is_overruled else None

    def _run_that_wrote(self, file_name: str) -> Run | None:
        """The run whose own file of this name it is, unless that was edited."""
        if self.path.name != file_name or not (self.path.parent / storage.NAME).is_file():
            return None
        run = storage.Reader(self.path.parent).run
        return None if run.spec.only_measures or is_edited(run, self.path) else run

    def require_never_fell(self) -> None:
        """Refuses a run's newest gait if it fell. Only a trial may walk that again."""
        run = self._run_that_wrote(LATEST)
        if run and latest_evidence(run).has_fallen:
            raise InputError(f"{self.name}: {latest_status(run)} Give a gait that does not fall.")

    def load(self, family: GaitFamily) -> NamedGait:
        """Reads the gait, and refuses one that this robot cannot walk."""
        return require_walkable(self.read(family), family)

    def read(self, family: GaitFamily) -> NamedGait:
        """Reads the gait, whether or not this robot can walk it."""
        name = self.name
        if self.is_start:
            return NamedGait("start", cautious_start(family).required())
        if self.is_skill:
            return NamedGait(name, family.start, skill=name[len(_SKILL) :])
        if self.run and isinstance(self.run.spec, MeasuringSpec):
            _require_one_gait(name, self.run.spec)
        if self.handed:  # not the file, which may be from before the last word on its gait
            folder = self.folder if self.run else self.path.parent
            return _handed_gait(name, self.handed, folder, family)
        if not self.path.exists():
            raise InputError(
                f"{name}: no such file. Name a gait file, a joint table, a run's folder, or "
                "`start`."
            )
        if self.run:
            file = self.folder / GAIT
            note = f"{file} was edited, and is used as it is now. No check vouches for it."
            return replace(read_gait(file, family), name=name, notes=(note,))
        if self.is_table:
            return read_table(self.path, family.body, self.angle_unit).as_gait(name, family)
        gait = read_gait(self.path, family)
        run = self._run_that_wrote(LATEST)
        if run and latest_evidence(run).reasons:
            gait = replace(gait, notes=(f"{name}: {latest_status(run)}",))
        if way := schema.load(self.path, GaitFile).run:
            return _steered_gait(gait, self.path.parent / way)
        if (self.path.parent / storage.NAME).is_file():
            return replace(gait, source=_source(self.path.parent, was_kept=False))
        return gait


def _source(folder: Path, was_kept: bool = True) -> Source:
    return Source(str(folder.resolve()), was_kept)


def _steered_gait(gait: NamedGait, folder: Path) -> NamedGait:
    """The gait of a steering run's own file. Refuses it if an earlier run has since done so."""
    if not (folder / storage.NAME).is_file():
        return gait
    if reason := inherited_reason(storage.Reader(folder).run, gait):
        raise InputError(f"{gait.name}: its gait {reason}. Give another gait.")
    return replace(gait, source=_source(folder))


def _require_sound_set(run: Run, folder: Path) -> None:
    way_on = "Make the set from a steadier gait."
    if not any(standing(run)):
        raise InputError(f"{folder}: after its falls, no gait of the set is left. {way_on}")
    if reason := inherited_reason(run, run.start):
        raise InputError(f"{folder}: its set grew from a gait that {reason}. {way_on}")


def _handed_gait(name: str, handed: Handover, folder: Path, family: GaitFamily) -> NamedGait:
    run, made_for = handed.run.whole, handed.run.header.body.name
    if (gait := handed.gait) is None:
        way_on = "Give another gait."
        if run.spec.is_resumable and not (run.dead_end or inherited_reason(run, run.start)):
            way_on = "Give another gait, or search for longer with `robotrl resume --trials`."
        raise InputError(f"{name}: {handed.refusal} {way_on}")
    if any(family.domain.fault_in(*entry) for entry in gait.parameters.items()):
        raise InputError(
            f"{name}: its gait, for {made_for}, is too large for {family.body.name}. Check --robot."
        )
    if fault := family.paths.fault_in(gait.parameters.waveform):
        raise InputError(f"{name}: its gait is for {made_for}: {fault}. Check --robot.")
    note = f"{name}: {handed.refusal}" if handed.refusal else kept_notice(run, folder)
    notes = (note,) if note else ()
    return replace(gait, name=name, made_for=made_for, notes=notes, source=_source(folder))


def _require_one_gait(name: str, spec: MeasuringSpec) -> None:
    measured = " and ".join(gait.name for gait in spec.gaits)
    if len(spec.gaits) > 1:
        raise InputError(f"{name}: is a comparison of two gaits, {measured}. Name one of those.")
    if any(gait.parameters is None for gait in spec.gaits):
        raise InputError(
            f"{name}: holds walks of {measured}, but no copy of that table or skill. Name "
            f"{measured} itself."
        )


def require_walkable(gait: NamedGait, family: GaitFamily) -> NamedGait:
    try:
        gait.cycle(family)
    except Unwalkable as error:
        inside = SearchSpace(family).clipped(gait.parameters)
        beyond = ", ".join(name for name in inside if inside[name] != gait.parameters[name])
        raise InputError(
            f"{gait.name}: {family.body.name} cannot walk it: {error}. Check --robot, or make the "
            f"gait gentler{f', starting with {beyond}' if beyond else ''}.{_way_on(gait)}"
        ) from error
    return gait


def _way_on(gait: NamedGait) -> str:
    if gait.name == "start":
        return " `robotrl tune` eases its start by itself. Failing that, it needs stronger servos."
    if not Path(gait.name).exists():
        return ""
    return f" `{command('tune', start=gait.name)}` begins from the nearest gait that it can walk."


def require_playable(gait: NamedGait, bench: Bench) -> None:
    """Checks a gait against this robot and runway, so that a refusal comes before any step."""
    robot, name = bench.guard.robot, bench.family.body.name
    for note in gait.notes:
        bench.operator.say(note)
    if gait.made_for not in (None, name):
        bench.operator.say(
            f"{gait.name} was made for {gait.made_for}, and is walked here by {name}. "
            "If that is not meant, check --robot."
        )
    try:
        walk = bench.plan_walk(gait, 0.0)
    except Unwalkable as error:
        raise InputError(
            f"{gait.name}: {error}. Give a longer --runway, or a gentler gait."
        ) from error
    if gait.skill is None:
        return require_measurable(walk.cycle, bench)
    if gait.skill in robot.skills:
        return None
    if not robot.skills:
        raise InputError(
            f"{gait.name}: built-in skills need a Petoi BiBoard with firmware 251002 or later, "
            "which stops them if its cable comes out. Give the --port of one, or a joint table of "
            "the skill."
        )
    raise InputError(f"{gait.name}: no such skill. {suggest(gait.skill, robot.skills)}")
