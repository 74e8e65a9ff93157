"""Writing a gait in another program's format."""

import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name

from robotrl.bench.control.turning import TurningCycles
from robotrl.bench.handover import Handover
from robotrl.bench.journal.run import Run
from robotrl.bench.set_survey import measured_set
from robotrl.body.description import Body
from robotrl.body.motor import THERMAL_S, bearable_s
from robotrl.driving.export import FORMATS, header
from robotrl.driving.export.bus_settings import bus_settings
from robotrl.driving.export.result import Exporter, ExportResult
from robotrl.driving.export.standalone import Steered
from robotrl.driving.gaits import names_set, run_of_set
from robotrl.errors import InputError
from robotrl.files import schema
from robotrl.files.text import require_new, shipped_files, write_all
from robotrl.gait.family import GaitFamily, Unwalkable
from robotrl.gait.file import GaitFile
from robotrl.gait.set_file import GaitSetFile, read_gait_set
from robotrl.hal.drivers import has_sketch
from robotrl.runs.gaits import GaitSource
from robotrl.runs.options import one_of
from robotrl.runs.robots import ResolvedRobot, named_robot, robot_of_gaits
from robotrl.twin.forecast import Forecast

_COOLING_S = 3 * THERMAL_S  # after which a twentieth of the warmth is left
_IN_C = {"header": header.export, "sketch": header.export_sketch}  # which take steering and heat


def export(
    gait: str | Path, format_name: str, out: Path, robot: str | Path | None = None
) -> ExportResult:
    """Writes a gait or gait set. Without `robot`, it is for the gait's own, or else for quad12."""
    format_name = one_of("--format", format_name, FORMATS)
    if format_name == "sketch" and out.suffix in (".ino", ".h"):
        out = out.with_suffix("")  # the folder, after which the sketch is named
    require_new(out)
    source = GaitSource(gait)
    run = source.run
    needs_wiring = format_name != "csv"  # a joint table holds angles alone
    own = named_robot(robot) if robot else _own_robot(source, needs_wiring)
    family = GaitFamily(_as_timed(own.body, run or own.run))
    is_set = names_set(gait) or (run and run.spec.makes_set)
    result = (_export_set if is_set else _export_gait)(source, family, format_name, out)
    write_all(result.files, out.parent)
    what, *notes = result.notes
    bus = bus_settings(family.body)
    notes = [each for each in (what, own.notice, bus and bus.sentence, *notes) if each]
    return replace(result, notes=tuple(notes))


def _export_gait(
    source: GaitSource, family: GaitFamily, format_name: str, out: Path
) -> ExportResult:
    source.require_never_fell()
    walked, body = source.load(family), family.body
    if walked.skill is not None:
        raise InputError(
            f"{source.name}: a built-in skill stays in the robot's firmware. Export a gait file, a "
            "joint table or a run."
        )
    cycle, heat_of, steered = walked.cycle(family), Forecast(family).high_heat, None
    what = f"One cycle of {cycle.period_s:g} s, for {body.name}."
    is_sketch = format_name in _IN_C and has_sketch(body)
    if walked.reflex and is_sketch:
        steered = Steered(walked.reflex, TurningCycles(family, walked.parameters))
        what += " The sketch carries its steering reflex."
    elif walked.reflex:
        what += (
            f" The {format_name} format cannot carry the steering reflex, so this plays the "
            "gait without it and will veer more."
        )
    if format_name in _IN_C:
        result = _IN_C[format_name](body, cycle, out, steered, heat_of)
    else:
        exporter: Exporter = resolve_name(FORMATS[format_name])
        result = exporter(body, cycle, out)
    heat = _endurance("it", heat_of(cycle), is_sketch)
    caveats = _caveats(source.handed) if source.handed else ()
    return replace(result, notes=(what, *walked.notes, *caveats, *heat, *result.notes))


def _export_set(
    source: GaitSource, family: GaitFamily, format_name: str, out: Path
) -> ExportResult:
    body = family.body
    if format_name not in _IN_C or not has_sketch(body):
        raise InputError(
            f"{source.name}: a gait set exports only as a sketch, with --format sketch, for hobby "
            "servos on a PCA9685 or an ESP32. Otherwise export the gait that it grew from."
        )
    try:
        run = source.run
        gait_set = measured_set(run, family) if run else read_gait_set(source.path, family)
        for command in gait_set.probes():  # as the guard would, since no guard goes with it
            family.playable(gait_set.cycle(*command))
    except Unwalkable as error:
        raise InputError(
            f"{source.name}: {body.name} cannot walk all of it: {error}. Make the set again with "
            "`robotrl gaitset`."
        ) from error
    heat_of = Forecast(family).high_heat
    fastest = gait_set.cycle(gait_set.forward_limits_m_s[1], 0)
    result = _IN_C[format_name](body, fastest, out, gait_set, heat_of)
    hottest = max(anchor.servo_heat or 0 for anchor in gait_set.no_cooler_than(heat_of).anchors)
    heat = _endurance("its hottest gait", hottest, is_sketch=True)
    what = f"A set of {len(gait_set.anchors)} gaits, for {body.name}. The header holds the fastest."
    measured_by = source if run else run_of_set(source.path)
    if measured_by and measured_by.run and measured_by.run.header.simulated:
        what += " It has walked only in the twin."
    return replace(result, notes=(what, *heat, *result.notes))


def _endurance(what: str, heat: float, is_sketch: bool) -> Iterator[str]:
    """Yields how long the servos can bear a heat, unless they can for ever."""
    if heat <= 1:
        return
    cooling = f"Stop by then, and leave them limp for {_COOLING_S / 60:g} minutes."
    yield (
        f"The servos can bear {what} for {math.floor(bearable_s(heat))} s from cold, since on one "
        f"robot in ten a servo reaches {math.ceil(100 * heat)}% of the heat that it can sustain. "
        + ("The sketch keeps count, and rests in time." if is_sketch else cooling)
    )


def _caveats(handed: Handover) -> Iterator[str]:
    """Yields warnings, since an export carries no verdict."""
    run = handed.run
    if run.header.simulated:
        yield "This gait has walked only in the twin."
    if handed.is_tuned and not (run.spec.only_measures or run.comparison):
        yield "Its run is unfinished, so this gait is unchecked."


def _own_robot(gait: GaitSource, needs_wiring: bool) -> ResolvedRobot:
    """The robot to export for. A gait file's is never assumed: another would give other angles."""
    if names_set(gait.name):
        if measured_by := run_of_set(gait.path):
            return _own_robot(measured_by, needs_wiring)
        name = schema.load(gait.path, GaitSetFile).robot
        if name in shipped_files("calibrations"):
            return named_robot(name)
    else:
        own = robot_of_gaits([gait], needs_wiring)
        if own or not gait.is_gait_file:
            return own or named_robot("quad12")
        name = schema.load(gait.path, GaitFile).robot
    raise InputError(f"{gait.name}: was made for {name}. Give that robot's file with --robot.")


def _as_timed(body: Body, run: Run | None) -> Body:
    """The body with the frames that its board kept during the run."""
    if run is None or run.header.playback is None or body.name != run.header.body.name:
        return body
    return body.model_copy(update={"playback": run.header.playback})
