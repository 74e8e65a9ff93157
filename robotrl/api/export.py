"""Writing a gait in another program's format."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name

from robotrl.api.equipment import one_of
from robotrl.api.routines import earlier_run, is_table, load_routine
from robotrl.bench import journal
from robotrl.bench.run import Run
from robotrl.body.description import Body, load_body
from robotrl.errors import InputError
from robotrl.files import schema
from robotrl.files.folder import make_folder
from robotrl.files.text import require_new, shipped_folder, write_new
from robotrl.gait.export import FORMATS
from robotrl.gait.export.product import Exporter, Product
from robotrl.gait.file import GaitFile
from robotrl.gait.space import GaitSpace
from robotrl.hal.bridge.pulses import Pulses


def export(
    gait: str | Path, format_name: str, out: Path, robot: str | Path | None = None
) -> Product:
    """Without `robot`, a run or gait file is for its own robot, and the rest for quad12."""
    exporter: Exporter = resolve_name(FORMATS[one_of("--format", format_name, FORMATS)])
    require_new(out)
    run = earlier_run(gait)
    space = GaitSpace(_body(Path(gait), run, robot))
    routine = load_routine(gait, space)
    if routine.skill is not None:
        raise InputError(
            f"{gait}: a built-in skill stays in the robot's firmware. Export a gait file, a joint "
            "table or a run."
        )
    cycle = routine.cycle(space)
    product = exporter(space.body, cycle, out)
    if product.drives_pulses:
        Pulses(space.body).limits()  # refuses what the board cannot make
    _write_all(product.files, out.parent)
    what = f"One cycle of {cycle.period_s:g} s, for {space.body.name}."
    if routine.reflex:
        what += (
            f" The {format_name.lower()} format cannot carry the steering reflex, so this plays "
            "the gait without it and will veer more."
        )
    return replace(product, notes=(what, *routine.notes, *_doubts(run), *product.notes))


def _doubts(run: Run | None) -> Iterator[str]:
    """An export carries no verdict, and what plays it may not notice a fall."""
    if run is None:
        return
    if run.header.simulated:
        yield "This gait has walked only in the twin."
    if (check := run.comparison) is None:
        yield "Its run is unfinished, so this gait is unchecked."
    elif falls := check.falls[1]:
        yield f"It fell in {falls} of its {check.pairs} check walks."
    elif check.verdict == "slower":
        yield "Its check found it slower than the starting gait."


def _body(path: Path, run: Run | None, robot: str | Path | None) -> Body:
    if not (run or robot or is_table(path)) and path.is_file():
        name = schema.load(path, GaitFile).robot
        beside = earlier_run(path.parent) if (path.parent / journal.NAME).is_file() else None
        if not (beside and beside.header.body.name == name):
            return _shipped_body(name, path)
        run = beside
    if run is None:
        return load_body(robot or "quad12")
    file = run.equipment.robot_file  # it may have been calibrated since
    robot = robot or (file if file and Path(file).exists() else None)
    body = load_body(robot) if robot else run.header.body
    if body.name != run.header.body.name or run.header.playback is None:
        return body
    return body.model_copy(update={"playback": run.header.playback})  # as timed on its board


def _shipped_body(name: str, gait: Path) -> Body:
    """The same parameters are other joint angles on another robot, so none is assumed."""
    if name not in {file.stem for file in shipped_folder("calibrations").glob("*.yaml")}:
        raise InputError(f"{gait}: was made for {name}. Give that robot's file with --robot.")
    return load_body(name)


def _write_all(files: dict[Path, str], home: Path) -> None:
    """All of them or none, and only into folders of their own below `home`."""
    with ExitStack() as undo:
        for folder in {path.parent for path in files} - {home}:
            require_new(folder)
            make_folder(folder)
            undo.callback(folder.rmdir)
        for path, text in files.items():
            write_new(path, text)
            undo.callback(path.unlink)
        undo.pop_all()
