"""Finds the gaits that are to be driven, and the robot and twin that go with them."""

from itertools import chain
from pathlib import Path
from typing import Any

from robotrl.bench.journal import storage
from robotrl.bench.journal.specs import GaitSetSpec
from robotrl.bench.set_survey import designed, standing
from robotrl.errors import InputError, command
from robotrl.files import schema
from robotrl.files.text import shipped_files
from robotrl.gait.set_file import GaitSetFile, is_gait_set
from robotrl.runs.bench import BenchSetup
from robotrl.runs.gaits import GaitSource
from robotrl.runs.options import describe_bench
from robotrl.twin.engines import installed_engines
from robotrl.twin.world import World


def names_set(name: str | Path) -> bool:
    return GaitSource(name).is_gait_file and is_gait_set(Path(name))


def bench_like_run(name: str | Path, **flags: Any) -> BenchSetup:
    """The bench of these flags. What they leave out is as in the run that `name` came from."""
    given = {flag: value for flag, value in flags.items() if value is not None}
    source: GaitSource | None = GaitSource(name)
    if names_set(name):
        file = schema.load(Path(name), GaitSetFile)
        source = run_of_set(Path(name))
        if source is None and "robot" not in given:
            if file.robot not in shipped_files("calibrations"):
                raise InputError(f"{name}: was made for {file.robot}. Give its file with --robot.")
            given["robot"] = file.robot
    then = source.run.config if source and source.run else None
    if then and then.world and "port" not in given:
        engine = then.engine if then.engine in installed_engines() else None
        given = {
            "world": World.model_validate(then.world),
            "seed": then.seed,
            "engine": engine,
        } | given
    return describe_bench(**given, gaits=[source.name] if source else [])


def run_of_set(path: Path) -> GaitSource | None:
    """The run that measured a set, if it is still there. Refuses a set that it has overruled."""
    file = schema.load(path, GaitSetFile)
    if file.run is None or not (path.parent / file.run / storage.NAME).is_file():
        return None
    source = GaitSource(path.parent / file.run)
    run = source.run
    if not (run and isinstance(run.spec, GaitSetSpec) and run.header.body.name == file.robot):
        return None
    left = list(chain(*standing(run)))
    dropped = [gait.parameters for gait in chain(*designed(run)) if gait not in left]
    if any(entry.gait in dropped for entry in chain(*file.columns)):
        raise InputError(
            f"{path}: holds gaits that its run has since dropped, after a fall. Give the run "
            f"instead, as in `{command('drive', source.path)}`."
        )
    return source
