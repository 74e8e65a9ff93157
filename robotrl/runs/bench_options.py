"""The options that describe a bench, for every command that walks."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from robotrl.runs.option import PATH, Kind, Option

if TYPE_CHECKING:
    from robotrl.body.description import Body
    from robotrl.twin.world import World

BENCH, MEASURING, TWIN = "The bench", "Measuring", "The twin"
_ROBOT = Kind(str, "a name or a path", (str, "robotrl.body.description:Body"))
_WORLD = Kind(str, "a name or a path", (str, "robotrl.twin.world:World"))


@dataclass(frozen=True, kw_only=True)
class BenchOptions:
    """The keywords of `describe_bench`, in the order of `--help`."""

    robot: Annotated[
        "str | Path | Body | None",
        Option("NAME|FILE", "By default the gait's own, or else quad12.", BENCH, kind=_ROBOT),
    ] = None
    port: Annotated[
        str | None, Option("URL", "A serial port or ssh://USER@PI. Else the twin walks.", BENCH)
    ] = None
    runway_m: Annotated[
        float | None,
        Option(
            "METRES",
            "Clear floor ahead; keep 2/3 as much all round.",
            BENCH,
            "--runway",
            within=(0.2, 20),
            unit="m",
        ),
    ] = None
    getup: Annotated[
        str | Path | None,
        Option("POLICY", "Get up after a fall, as `robotrl getup` learnt to.", BENCH, kind=PATH),
    ] = None
    seed: Annotated[int, Option("N", "Fixes all that is random.", BENCH, within=(0, 2**32 - 1))] = 0
    yes: Annotated[bool, Option(None, "Do not wait for a go-ahead before moving.", BENCH)] = False
    measure: Annotated[
        str | None,
        Option("HOW", "tape (default on a port), stopwatch, range or camera.", MEASURING),
    ] = None
    walk_s: Annotated[
        float | None,
        Option(
            "SECONDS",
            "The longest walk at full stride (3, or 4 on a port).",
            MEASURING,
            "--walk-time",
            within=(1, 30),
            unit="s",
        ),
    ] = None
    lines_m: Annotated[
        float | None,
        Option(
            "METRES",
            "Between the stopwatch's lines (0.3).",
            MEASURING,
            "--lines",
            within=(0.05, 10),
            unit="m",
        ),
    ] = None
    camera: Annotated[
        str | Path | None,
        Option("FILE", "The file that `robotrl camera` wrote.", MEASURING, kind=PATH),
    ] = None
    world: Annotated[
        "str | Path | World | None",
        Option("NAME|FILE", "ideal, lab (default), worn, or a world of yours.", TWIN, kind=_WORLD),
    ] = None
    engine: Annotated[
        str | None, Option("NAME", "pybullet (default, if installed) or mujoco.", TWIN)
    ] = None
    gui: Annotated[bool, Option(None, "Show the twin in a window, in real time.", TWIN)] = False
