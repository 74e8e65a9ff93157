"""`robotrl init`."""

import sys
from collections.abc import Collection, Mapping
from dataclasses import fields
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Annotated, Any

from typer import BadParameter, Option

from robotrl.cli import options, output
from robotrl.errors import InputError, command

if TYPE_CHECKING:
    from robotrl.setup.guide import Questions
    from robotrl.setup.init import NewRobot

_RULER, _EITHER, _MODEL = "By ruler", "By ruler or with --urdf", "With --urdf"
_SERVO_KEYS = ("servo", "stall_torque_n_m", "speed_rad_s", "yes")
_FEWEST_SERVOS = 8


def _word(use: str, metavar: str, description: str) -> Any:
    return Option(metavar=metavar, help=description, rich_help_panel=use)


def _number(use: str, description: str) -> Any:
    return Option(metavar="N", parser=options.number, help=description, rich_help_panel=use)


def _quantity(use: str, metavar: str, description: str, parser: str, *bare_unit: str) -> Any:
    def parse(text: str) -> float:
        try:
            return float(resolve_name(f"robotrl.setup.{parser}")(text, *bare_unit))
        except ValueError as error:
            raise BadParameter(str(error)) from error

    return Option(metavar=metavar, parser=parse, help=description, rich_help_panel=use)


def _size(use: str, description: str, bare_unit: str = "m") -> Any:
    metavar = "LENGTH" if bare_unit == "m" else "MASS"
    return _quantity(use, metavar, description, "measuring:parse_size", bare_unit)


_TORQUE = _quantity(
    _EITHER, "TORQUE", "Such as 21.5kgcm, 300ozin or 2.1.", "servo_sheet:parse_torque_n_m"
)
_SPEED = _quantity(
    _EITHER, "SPEED", "Such as 0.14s/60, 70rpm or 7.5.", "servo_sheet:parse_speed_rad_s"
)


def _switch(use: str, flag: str, description: str) -> Any:
    return Option(flag, help=description, rich_help_panel=use)


def init(
    out: Annotated[Path, Option(metavar="FILE", help="A new file.")] = Path("robot.yaml"),
    like: Annotated[
        str | None, Option(metavar="NAME", help="Copy this robot, to correct where yours differs.")
    ] = None,
    urdf: Annotated[Path | None, Option(metavar="FILE", help="URDF, xacro or MJCF.")] = None,
    show: Annotated[
        str | None, Option(metavar="NAME|FILE", help="Only draw this robot. Nothing is written.")
    ] = None,
    layout: Annotated[
        str | None, _word(_RULER, "NAME", "dog12, dog8, spider12, spider8, hexapod18, hexapod12.")
    ] = None,
    length_m: Annotated[float | None, _size(_RULER, "From front hip to back hip.")] = None,
    width_m: Annotated[float | None, _size(_RULER, "From left hip to right hip.")] = None,
    hip_m: Annotated[float | None, _size(_RULER, "Out from the hip to the thigh.")] = None,
    thigh_m: Annotated[float | None, _size(_RULER, "From shaft to shaft.")] = None,
    linkage: Annotated[
        bool, _switch(_RULER, "--linkage", "Knee servos set the shank against the torso.")
    ] = False,
    shank_m: Annotated[float | None, _size(_EITHER, "From the last shaft to the foot.")] = None,
    mass_kg: Annotated[float | None, _size(_EITHER, "The whole robot, as weighed.", "kg")] = None,
    servo: Annotated[str | None, _word(_EITHER, "NAME", "mg90s, mg996r, sts3215, ...")] = None,
    stall_torque_n_m: Annotated[float | None, _TORQUE] = None,
    speed_rad_s: Annotated[float | None, _SPEED] = None,
    yes: Annotated[bool, _switch(_EITHER, "--yes", "Keep an unlikely torque or speed.")] = False,
    imu: Annotated[
        bool | None, _switch(_EITHER, "--imu/--no-imu", "A tilt sensor is fitted.")
    ] = None,
    knees: Annotated[
        str | None, _word(_EITHER, "WAY", "backward, forward, inward, outward.")
    ] = None,
    forward: Annotated[str | None, _word(_MODEL, "AXIS", "Such as +x, -y or 1,1,0.")] = None,
    up: Annotated[str | None, _word(_MODEL, "AXIS", "Such as +z.")] = None,
    legs: Annotated[str | None, _word(_MODEL, "A,B,...", "Each leg's first joint.")] = None,
    scale: Annotated[float | None, _number(_MODEL, "Metres in one unit of length.")] = None,
    height_m: Annotated[float | None, _size(_MODEL, "Of the hips above the feet.")] = None,
    ignore_limits: Annotated[
        bool, _switch(_MODEL, "--ignore-limits", "Its joint limits are placeholders.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Write a robot file from measurements, a URDF or a shipped robot.

    With no flags, it asks for the measurements. Give a length as 13cm, 130mm, 5in or 0.13, and a
    mass as 450g or 0.45.
    """
    flags = {key: value for key, value in locals().items() if key not in ("out", "as_json")}

    from robotrl.body.description import load_body
    from robotrl.runs.options import one_of
    from robotrl.setup.drawing import draw
    from robotrl.setup.init import NewRobot, write_like
    from robotrl.setup.ruler import KNEES

    flags["knees"] = knees and one_of("--knees", knees, KNEES)
    if show is not None:
        _allow(flags, ["show"], "does not go with --show. Drop it.")
        body = load_body(show)
        output.print_result(as_json, {"joints": body.joint_names}, draw(body))
        return
    next_step = "Try it on the twin"
    if like is not None:
        _allow(flags, ["like"], "--like takes no flag but --out. Edit the file that it writes.")
        written = NewRobot(write_like(like, out), [], [])
        next_step = "Correct whatever differs on your robot, then try it on the twin"
    elif urdf is not None:
        with output.guarding_stdout(as_json):
            written = _from_model(urdf, flags, out)
    else:
        with output.guarding_stdout(as_json):
            written = _from_ruler(flags, out)
    body, found, guessed, remedy = written
    if remedy:
        next_step = (
            f"Its servos are too weak for its starting gait. {remedy}. If a figure was wrong, "
            "delete the file and run init again. If not, see whether gentler steps will do"
        )
    lines = [*found, *(f"Guess: {guess}" for guess in guessed), *draw(body)]
    lines.append(f"Wrote {out}. {next_step}: {command('tune', robot=out)}")
    facts = {"file": str(out), "joints": body.joint_names, "found": found, "guessed": guessed}
    output.print_result(as_json, facts, lines)


def _from_model(urdf: Path, flags: dict[str, Any], out: Path) -> "NewRobot":
    from robotrl.files.text import require_new
    from robotrl.runs.option import require_within
    from robotrl.setup.import_model import write_from_urdf
    from robotrl.setup.urdf.overrides import Overrides

    keys = [field.name for field in fields(Overrides)]
    _allow(flags, ["urdf", *keys, *_SERVO_KEYS], "does not go with --urdf. Drop it.")
    require_within("--scale", flags["scale"], 1e-6, 1000)
    require_within("--mass-kg", flags["mass_kg"], 0.01, 50)
    require_within("--shank-m", flags["shank_m"], 0.005, 1)
    require_within("--height-m", flags["height_m"], 0.005, 2)
    person = _person()
    if flags["servo"] is None and person is None:
        raise InputError("--servo: is needed, since a URDF's torques are rarely true. Add it.")
    flags["legs"] = tuple(name.strip() for name in (flags["legs"] or "").split(",") if name.strip())
    require_new(out)
    known = flags | _electronics(flags, _FEWEST_SERVOS, person, flags["servo"] is None)
    return write_from_urdf(urdf, known["servo"], Overrides(**{k: known[k] for k in keys}), out)


def _from_ruler(flags: dict[str, Any], out: Path) -> "NewRobot":
    from robotrl.files.text import require_new
    from robotrl.runs.option import require_within
    from robotrl.runs.options import one_of
    from robotrl.setup.init import write_measured
    from robotrl.setup.measuring import QUANTITIES, ask_for_the_rest, quantities
    from robotrl.setup.ruler import LAYOUTS, Measurements

    keys = [field.name for field in fields(Measurements)]
    _allow(flags, [*keys, *_SERVO_KEYS], "goes only with --urdf. Drop it.")
    for key, quantity in QUANTITIES.items():
        require_within(_flag(key), flags[key], quantity.low, quantity.high, key.split("_")[-1])
    flags["layout"] = (
        None if flags["layout"] is None else one_of("--layout", flags["layout"], LAYOUTS)
    )
    needed = ["layout", *quantities(LAYOUTS.get(flags["layout"])), "servo"]
    missing = [_flag(key) for key in needed if flags[key] is None]
    person = _person()
    if missing and person is None:
        raise InputError(
            f"init: give either {', '.join(missing)}, or --like quad12, or --urdf FILE. At a "
            "terminal it asks for them."
        )
    require_new(out)
    known = ask_for_the_rest(flags, person) if person else flags
    layout = LAYOUTS[known["layout"]]
    fitting = ["layout", *quantities(layout), *_SERVO_KEYS, "imu"]
    fitting += [] if layout.sprawls else ["knees", "linkage"]
    _allow(known, fitting, f"does not go with {layout.words}. Drop it.")
    known |= _electronics(known, layout.legs * layout.joints, person, bool(missing))
    known |= {"layout": layout}
    known |= {"hip_m": known["hip_m"] or 0.0, "knees": known["knees"] or "backward"}
    return write_measured(Measurements(**{key: known[key] for key in keys}), out)


def _person() -> "Questions | None":
    from robotrl.setup.guide import Questions

    return Questions() if sys.stdin and sys.stdin.isatty() else None


def _electronics(
    flags: dict[str, Any], servos: int, person: "Questions | None", is_interview: bool
) -> dict[str, Any]:
    """The servo and the IMU. Flags that are complete without the IMU's bring no question of it."""
    from robotrl.body.catalogue import bus_driver
    from robotrl.setup.measuring import ask_about_imu, ask_for_servo, settle_figures
    from robotrl.setup.servo_sheet import choose_servo

    name, imu = flags["servo"], flags["imu"]
    if person and (name is None or flags["stall_torque_n_m"] is None):
        name = ask_for_servo(person, name)
    driver = bus_driver(name)
    if imu and driver:
        raise InputError(f"--imu: the {driver} driver reads only servos, and no IMU. Drop it.")
    figures = settle_figures(flags | {"servo": name}, servos, person, flags["yes"])
    servo = choose_servo(name, figures["stall_torque_n_m"], figures["speed_rad_s"])
    if person and is_interview and imu is None and not driver:
        imu = ask_about_imu(person)
    return {"servo": servo, "imu": imu}


def _allow(flags: Mapping[str, Any], allowed: Collection[str], refusal: str) -> None:
    for key, value in flags.items():
        if key not in allowed and value is not None and value is not False:
            raise InputError(f"{_flag(key)}: {refusal}")


def _flag(key: str) -> str:
    return f"--{key.replace('_', '-')}"
