"""One cycle as a C header, with an Arduino sketch that walks it or drives its gait set."""

import math
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from robotrl.body.description import Body
from robotrl.body.kinematics import Kinematics
from robotrl.body.motor import bearable_s
from robotrl.driving.export.bus_settings import bus_settings
from robotrl.driving.export.result import STEPS_PER_DEG, ExportResult, render
from robotrl.driving.export.standalone import HeatOf, Steering, most_frames, sketch_files
from robotrl.errors import InputError
from robotrl.gait.cycle import Cycle
from robotrl.gait.demand import Demand
from robotrl.gait.gait_set import GaitSet
from robotrl.gait.nominal_speed import foot_motion
from robotrl.hal.drivers import has_sketch, undriven_servos
from robotrl.setup.firmware import sketch_in

_STEADY_M = 0.5  # by default the walk fits on a table
_MOST_CYCLES = 10
_REACH_MARGIN = 1.2  # for longer legs than the file's, and for hopping
_FRAMES_KEPT = 250  # a longer table is thinned to what servos take
_PULSES_PER_S = 50
_MOST_ANGLES = 10_000  # at two bytes each, two thirds of a Nano's flash
_UNNOTICED_DEG = 0.25  # half a step of a PCA9685


def export(
    body: Body, cycle: Cycle, path: Path, steering: Steering = None, heat_of: HeatOf | None = None
) -> ExportResult:
    """The header holds `cycle`, and the sketch beside it also whatever steers it.

    Heat is counted by `heat_of`, or else by the rough estimate, which needs no twin.
    """
    stem = "_".join(re.findall("[A-Za-z0-9]+", path.stem))[:40] or "gait"
    sketch = sketch_in(path.parent / f"{stem}_sketch", "gait")
    header, rest = _export(body, cycle, sketch, steering, heat_of)
    return ExportResult({path: header} | rest.files, rest.notes)


def export_sketch(
    body: Body, cycle: Cycle, path: Path, steering: Steering = None, heat_of: HeatOf | None = None
) -> ExportResult:
    """The sketch alone, in the folder `path`."""
    if not has_sketch(body):
        other = "petoi" if body.driver == "petoi" else "header"
        raise InputError(f"{_no_sketch(body)} Use --format {other} or csv.")
    return _export(body, cycle, sketch_in(path, "gait"), steering, heat_of)[1]


def _no_sketch(body: Body) -> str:
    if problem := undriven_servos(body):
        return f"There is no sketch for {body.name}: {problem.detail}."
    instead = f"{body.back_end} back end" if body.driver == "bridge" else f"{body.driver} driver"
    return (
        f"There is no sketch for {body.name}, which uses the {instead}. A sketch drives only hobby "
        "servos, on a PCA9685 or an ESP32's pins."
    )


def _export(
    body: Body, cycle: Cycle, sketch: Path, steering: Steering, heat_of: HeatOf | None
) -> tuple[str, ExportResult]:
    """The header's text, and the sketch if the robot can have one."""
    kinematics = Kinematics(body)
    heat_of = heat_of or (lambda each: float(Demand(body, kinematics).effort(each).heat.max()))
    feet, heat = foot_motion(kinematics, cycle), heat_of(cycle)
    cycle_m = feet.top_m_s * cycle.period_s
    where = "all round" if feet.spins else "behind" if feet.forward_m_s < 0 else "ahead"
    cycles = max(math.floor(_STEADY_M / max(cycle_m, _STEADY_M / _MOST_CYCLES)), 1)
    if not has_sketch(body):
        note = f"{_no_sketch(body)} The header has the angles and their limits."
        has_pulses = body.driver == "bridge" and not undriven_servos(body)
        header = _header(body, cycle, cycles, heat, has_pulses)
        return header, ExportResult({}, (note,))
    header = _header(body, cycle, cycles, heat, has_pulses=True)
    texts, error_deg = sketch_files(body, cycle, steering, heat_of)
    folder = sketch.parent
    files = {folder / "gait.h": header, sketch: texts.pop("sketch.ino")}
    files |= {folder / name: text for name, text in texts.items()}
    clear_m = math.ceil(10 * _REACH_MARGIN * cycle_m * (cycles + 1 / cycle.period_s)) / 10
    notes = [
        f"Upload {sketch} with the Arduino IDE. {_trigger(body)} walks "
        f"{cycles} cycles and the ramps: leave {clear_m:.1f} m "
        f"clear {where}, since nothing watches for an edge or a wall."
        if _is_calibrated(body)
        else f"{body.name} {_calibration_fault(body)}, so this sketch compiles but never powers a "
        "servo. Run `robotrl calibrate` on the robot, then export again with that --robot file.",
        *_abilities(body, steering),
    ]
    if error_deg > _UNNOTICED_DEG:
        notes.append(f"To fit an Arduino, its angles are up to {error_deg:.1f} deg off.")
    if (frames := most_frames(body)) < _frames(cycle):
        fewer = Cycle(cycle.sampled(frames), cycle.period_s)
        files[folder / "gait.h"] = _header(body, fewer, cycles, heat, has_pulses=True)
        notes.append(f"To fit an Arduino, the sketch's copy has {frames} poses to the cycle.")
    return header, ExportResult(files, tuple(notes))


def _trigger(body: Body) -> str:
    if body.esp32 and body.esp32.button_pin is None:
        return "The robot file has no button_pin. The line `w`, at 115200 baud,"
    pin = f"GPIO {body.esp32.button_pin}" if body.esp32 else "D8"
    return f"Wire a button from {pin} to GND. A press"


def _abilities(body: Body, steering: Steering) -> Iterator[str]:
    if isinstance(steering, GaitSet):
        back, forward = (round(1000 * speed_m_s) for speed_m_s in steering.forward_limits_m_s)
        right, left = (round(math.degrees(turn)) for turn in steering.turn_limits_rad_s())
        yield (
            f"To drive it, keep sending lines of `d MM_S DEG_S` at 115200 baud: {back} to "
            f"{forward} mm/s, and {right} to {left} deg/s. It stops half a second after the last."
        )
    needs = "uses the IMU" if body.sensors.imu else "needs an IMU"
    yield f"It {needs} to {'steer, and to ' if steering else ''}stop on a fall."
    if body.battery is None:
        yield "The robot file sets no battery limit, so it will not stop on a low battery."


def _is_calibrated(body: Body) -> bool:
    """A mounting that was found on a twin would steer the robot wrongly, and miss its falls."""
    is_practised = body.imu_mounting and body.imu_mounting.practised
    return not (body.uncalibrated or body.first_stand or is_practised)


def _calibration_fault(body: Body) -> str:
    is_practised = body.first_stand == "practised" or any(
        part and part.practised for part in (body.imu_mounting, *(j.wiring for j in body.wired))
    )
    return "was calibrated on a twin, for practice" if is_practised else "is not calibrated"


def _frames(cycle: Cycle) -> int:
    frames = len(cycle.angles_rad)
    return min(frames, round(cycle.period_s * _PULSES_PER_S)) if frames > _FRAMES_KEPT else frames


def _header(body: Body, cycle: Cycle, cycles: int, heat: float, has_pulses: bool) -> str:
    angles_rad, shafts = cycle.angles_rad, body.shafts
    if _frames(cycle) < len(angles_rad):
        angles_rad = cycle.sampled(_frames(cycle))
    if (count := len(angles_rad) * len(body.wired)) > _MOST_ANGLES:
        raise InputError(
            f"A cycle of {cycle.period_s:g} s needs {count} angles, and "
            f"an Arduino has room for {_MOST_ANGLES}. Keep only one stride in the table."
        )
    return render(
        "gait.h.jinja",
        body=body,
        period_s=float(cycle.period_s),
        cycles=cycles,
        heat=heat,
        bearable_s=bearable_s(heat),
        bus=bus_settings(body),
        steps_per_deg=STEPS_PER_DEG,
        has_pulses=has_pulses,
        calibrated=_is_calibrated(body),
        limits_deg=np.degrees([shafts.min_rad, shafts.max_rad]).T.round(3).tolist(),
        rest_deg=np.degrees(shafts.angles(body.rest_rad)).round(3).tolist(),
        centre_deg=np.degrees(shafts.angles(cycle.centre_rad)),
        has_linkages=bool(shafts.linked),
        frames=np.rint(np.degrees(shafts.angles(angles_rad)) * STEPS_PER_DEG).astype(int).tolist(),
    )
