"""Turns the user's flags into the bench's settings, checked before anything is opened."""

import unicodedata
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from robotrl.bench.journal.records import BenchConfig
from robotrl.body.description import Body
from robotrl.errors import InputError, suggest
from robotrl.gait.family import GaitFamily
from robotrl.runs.bench import SENSORS, BenchSetup
from robotrl.runs.bench_options import BenchOptions
from robotrl.runs.gaits import GaitSource
from robotrl.runs.getup import checked_policy
from robotrl.runs.option import require_ranges
from robotrl.runs.robots import named_robot, robot_of_gaits
from robotrl.twin.engines import ENGINES, default_engine
from robotrl.twin.world import World, load_world
from robotrl.ui.lines import LineOperator
from robotrl.ui.text import LONGEST_LABEL

_TWIN_WALK_S = 3.0
_PORT_WALK_S = 4.0  # real sensors need longer


def describe_bench(
    robot: str | Path | Body | None = None,
    world: str | Path | World | None = None,
    *,
    gaits: Sequence[str | Path] = (),
    **flags: Any,
) -> BenchSetup:
    """Checks the `BenchOptions`. By default the robot is the one that `gaits` were made for."""
    asked = BenchOptions(**flags)
    port, engine, camera, getup = asked.port, asked.engine, asked.camera, asked.getup
    sources = [GaitSource(gait) for gait in gaits]
    own = robot_of_gaits(sources, bool(port)) if robot is None else named_robot(robot)
    own = own or named_robot("quad12")
    if own.notice:
        LineOperator().warn(own.notice)
    if port == "":
        raise InputError("--port: is empty. Name a port; `robotrl ports` lists them.")
    if port and world is not None:
        raise InputError("--world: a robot on a --port has its own. Give it to `robotrl twin`.")
    if port and engine is not None:
        raise InputError("--engine: a robot on a --port needs none. Give it to `robotrl twin`.")
    if not port:
        engine = default_engine() if engine is None else one_of("--engine", engine, ENGINES)
    usual = "camera" if camera else "tape" if port else "twin"
    measure = one_of("--measure", asked.measure or usual, SENSORS)
    if camera and measure != "camera":
        raise InputError(f"--camera: is not used by --measure {measure}. Leave one of them out.")
    if asked.lines_m is not None and measure != "stopwatch":
        raise InputError("--lines: is only used by --measure stopwatch. Add that, or leave it out.")
    require_ranges(BenchOptions, flags)
    if not isinstance(world, World) and not port:
        world = load_world(world or "lab")
    config = BenchConfig(
        robot_file=own.file,
        port=port,
        world=world.plain() if isinstance(world, World) else None,
        engine=engine,
        seed=asked.seed,
        measure=measure,
        by_hand=SENSORS[measure].by_hand,
        watches_arena=SENSORS[measure].watches_arena,
        walk_s=asked.walk_s or (_PORT_WALK_S if port else _TWIN_WALK_S),
        runway_m=asked.runway_m,
        lines_m=asked.lines_m,
        camera_file=str(Path(camera).resolve()) if camera else None,
        getup=None if getup is None else checked_policy(getup, own.body, bool(port)),
    )
    return BenchSetup(GaitFamily(own.body), config, asked.yes, asked.gui)


def checked_label(text: str | None) -> str | None:
    """A run's label, without the spaces around it. An empty one is none."""
    label = (text or "").strip()
    if len(label) > LONGEST_LABEL:
        raise InputError(f"--label: has {len(label)} characters. Give up to {LONGEST_LABEL}.")
    # Control characters, line breaks, and bytes that the terminal's encoding could not read.
    if odd := [each for each in label if unicodedata.category(each) in ("Cc", "Zl", "Zp", "Cs")]:
        raise InputError(f"--label: {odd[0]!r} cannot be shown. Give one line of plain text.")
    return label or None


def one_of(flag: str, name: str, known: Collection[str]) -> str:
    if name.lower() not in known:
        raise InputError(f"{flag}: '{name}' is unknown. {suggest(name, known)}")
    return name.lower()
