"""The screen of a drive. It is drawn on another thread, so it only ever reads."""

import math
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import pairwise

from plotille import Canvas
from rich.console import Console, ConsoleOptions, Group, RenderResult
from rich.live import Live
from rich.table import Table
from rich.text import Text

from robotrl.driving.control.driver import Drive, Held
from robotrl.driving.odometry import Odometry
from robotrl.ui.live.background import sparing_poses
from robotrl.ui.live.records import heading_rule
from robotrl.ui.text import printable

_FACTS_COLUMNS = 33
_MESSAGE_ROWS = 3
_OTHER_ROWS = 3  # title, headings and keys
_LEAST_SPAN_M = 1.0
_ARROWS = "↑↖←↙↓↘→↗"
_STATES = {
    Held.WALL: ("stopped by a wall ahead", "bold yellow"),
    Held.HEAT: ("slowed by hot servos", "bold yellow"),
    Held.RESTING: ("resting, to cool", "bold red"),
}


class DriveView:
    """`hints` gives the keys that work now, each with what it does."""

    def __init__(
        self,
        drive: Drive,
        odometry: Odometry,
        title: str,
        where: str,
        hints: Callable[[], list[tuple[str, str]]],
    ) -> None:
        self._drive, self._odometry, self._hints = drive, odometry, hints
        self._title, self._where = printable(title), printable(where)
        self.messages: deque[str] = deque(maxlen=2)

    @contextmanager
    def shown(self, console: Console) -> Iterator[None]:
        stack = ExitStack()
        try:
            stack.enter_context(sparing_poses())
            stack.enter_context(Live(self, console=console, screen=True, refresh_per_second=5))
            yield
        finally:
            with suppress(Exception):  # a terminal that has been closed cannot be restored
                stack.close()

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        width, height = console.size
        rows = max(height - _OTHER_ROWS - _MESSAGE_ROWS, 1)
        badge = "bold black on yellow" if self._drive.guard.robot.simulated else "bold white on red"
        title = Table.grid(expand=True)
        title.add_column(no_wrap=True, ratio=1)
        title.add_column(no_wrap=True)
        name = Text.assemble((" robotrl ", "bold reverse"), f" {self._title}")
        title.add_row(name, Text(f" {self._where} ", badge))
        yield title
        panels = Table.grid(padding=(0, 1))
        panels.add_column(width=_FACTS_COLUMNS, no_wrap=True)
        cells = [Group(heading_rule("now"), *(self._facts() + [Text()] * rows)[:rows])]
        columns = width - _FACTS_COLUMNS - 1
        if self._odometry.pose and columns > 10:
            panels.add_column(width=columns, no_wrap=True)
            cells.append(self._map(columns, rows))
        panels.add_row(*cells)
        yield panels
        messages = Text(printable("\n".join(self.messages.copy())), "yellow").wrap(console, width)
        yield from [*[Text()] * _MESSAGE_ROWS, *messages][-_MESSAGE_ROWS:]
        hints = (part for key, does in self._hints() for part in ((key, "bold"), f" {does}  "))
        yield Text.assemble(*hints, no_wrap=True, overflow="ellipsis")

    def _facts(self) -> list[Text]:
        drive, heading_rad = self._drive, self._odometry.heading_rad
        (forward_m_s, turn_rad_s), heat = drive.command, drive.heat
        battery, volts = drive.guard.body.battery, drive.telemetry.battery_v
        state = ("walking", "bold green") if drive.is_walking else ("standing", "bold")
        range_m = drive.wall.range_m
        facts = {
            "forward": f"{forward_m_s:+z.3f} m/s asked",
            "turn": f"{math.degrees(turn_rad_s):+z.0f} deg/s asked",
            "heading": "unknown"
            if heading_rad is None
            else f"{math.degrees(math.remainder(heading_rad, math.tau)):+z.0f} deg",
            "battery": "unknown"
            if volts is None
            else f"{volts:.2f} V" + (f" (low at {battery.low_v:g})" if battery else ""),
            "servo heat": f"{heat.heat:.0%} (estimated)"
            if heat.temperature_c is None
            else f"{heat.temperature_c:.0f} C",
            "ahead": "no echo" if range_m is None else f"{range_m:.2f} m",
            "driven": f"{drive.driven_s // 60:.0f}:{int(drive.driven_s % 60):02}",
            "falls": str(drive.falls),
        }
        if not drive.guard.body.sensors.range:
            del facts["ahead"]
        lines = (Text.assemble((f"{name:12}", "dim"), value) for name, value in facts.items())
        return [Text(*(_STATES[drive.held] if drive.held else state)), Text(), *lines]

    def _map(self, columns: int, rows: int) -> Group:
        """The path from above, to scale, with the first heading up the screen."""
        assert self._odometry.pose
        x_m, y_m, heading_rad = self._odometry.pose
        path = list(self._odometry.path)
        points = [(-y, x) for x, y in (*path[:: len(path) // 300 + 1], (x_m, y_m))]
        (left, right), (low, high) = ((min(each), max(each)) for each in zip(*points, strict=True))
        # A character is about twice as tall as it is wide.
        cell_m = 1.15 * max((right - left) / columns, max(high - low, _LEAST_SPAN_M) / (2 * rows))
        left, low = (left + right - columns * cell_m) / 2, (low + high) / 2 - rows * cell_m
        right, high = left + columns * cell_m, low + 2 * rows * cell_m
        canvas = Canvas(columns, rows, xmin=left, xmax=right, ymin=low, ymax=high)
        for start, end in pairwise(points):
            canvas.line(*start, *end)
        lines = [Text(dots.replace("\u2800", " "), "cyan") for dots in canvas.plot().splitlines()]
        column, row = int((-y_m - left) / cell_m), min(int((high - x_m) / (2 * cell_m)), rows - 1)
        arrow = _ARROWS[round(heading_rad / math.tau * len(_ARROWS)) % len(_ARROWS)]
        line = lines[row]
        lines[row] = Text.assemble(line[:column], (arrow, "bold bright_white"), line[column + 1 :])
        return Group(heading_rule(f"path from above, {right - left:.1f} m wide"), *lines)
