"""The robot that a run or a gait file was made for, found even after folders have moved."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from robotrl.bench.journal import storage
from robotrl.bench.journal.run import Run
from robotrl.body.description import Body, find_robot_file, load_body
from robotrl.errors import InputError
from robotrl.files import schema
from robotrl.files.text import shipped_files, shipped_folder
from robotrl.gait.file import GaitFile
from robotrl.runs.gaits import GaitSource


@dataclass(frozen=True)
class ResolvedRobot:
    """A robot's description, and where it was found."""

    body: Body
    file: str | None = None  # where to look for edits. Users do not edit shipped robots
    run: Run | None = None  # that named it
    notice: str | None = None


def named_robot(robot: str | Path | Body) -> ResolvedRobot:
    if isinstance(robot, Body):
        return ResolvedRobot(robot)
    path = find_robot_file(robot).resolve()
    is_shipped = path.parent == shipped_folder("calibrations").resolve()
    return ResolvedRobot(load_body(robot), None if is_shipped else str(path))


def robot_of_gaits(gaits: Sequence[GaitSource], needs_wiring: bool) -> ResolvedRobot | None:
    """The robot that these gaits were made for, if any says. A run outranks a gait file."""
    owners = [owner for gait in gaits if (owner := _robot_of_gait(gait, needs_wiring))]
    likeliest = [owner for owner in owners if owner.run] or owners
    if len({owner.body.name for owner in owners}) > 1 or any(
        owner.body != likeliest[0].body for owner in likeliest
    ):
        robots = " and ".join(owner.file or owner.body.name for owner in owners)
        raise InputError(f"The gaits were made for {robots}. Say which is to walk, with --robot.")
    return likeliest[0] if likeliest else None


def _robot_of_gait(gait: GaitSource, needs_wiring: bool) -> ResolvedRobot | None:
    if gait.run:
        return robot_of_run(gait.run, gait.folder, needs_wiring)
    if not gait.is_gait_file:
        return None
    name, folder = schema.load(gait.path, GaitFile).robot, gait.path.parent
    beside = GaitSource(folder).run if (folder / storage.NAME).is_file() else None
    if beside and beside.header.body.name == name:
        return robot_of_run(beside, folder, needs_wiring)
    return named_robot(name) if name in shipped_files("calibrations") else None


def robot_of_run(run: Run, folder: Path, needs_wiring: bool) -> ResolvedRobot:
    """A run's robot, as its file is now. The journal's copy does only if no servo depends on it."""
    if (file := run.config.robot_file) is None:
        return ResolvedRobot(run.header.body, run=run)
    found = {str(p): load_body(p) for p in storage.places(file, run.config, folder) if p.is_file()}
    if not found:
        lost = f"{folder}: its robot file is no longer at {file}"
        if needs_wiring:
            raise InputError(
                f"{lost}, and the run's own copy may hold an old calibration. Give the file with "
                "--robot."
            )
        return ResolvedRobot(
            run.header.body, file, run, f"{lost}, so the run's own copy stands in."
        )
    (file, body), *others = found.items()
    if needs_wiring and any(other != body for _, other in others):
        raise InputError(
            f"{folder}: its robot file may be {' or '.join(found)}, and they differ. Give the "
            "right one with --robot."
        )
    return ResolvedRobot(body, file, run)
