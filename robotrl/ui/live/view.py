"""The whole screen. It is drawn on another thread, so it only ever reads."""

import math
from dataclasses import dataclass, field

from rich.console import Console, ConsoleOptions, RenderableType, RenderResult
from rich.progress_bar import ProgressBar
from rich.segment import Segment
from rich.table import Table
from rich.text import Text

from robotrl.bench import schedule
from robotrl.bench.designs import chosen_design
from robotrl.bench.journal.run import Run
from robotrl.hal.guard import tilt_rad
from robotrl.hal.robot import Telemetry
from robotrl.ui import wording
from robotrl.ui.live.messages import Messages
from robotrl.ui.live.records import Lines, Records, one_line
from robotrl.ui.text import printable

_MESSAGE_ROWS = 3  # as a rule. More are taken from the lines below the tables
_OTHER_ROWS = 3  # progress, health and keys


@dataclass
class Status:
    """What is happening now, which no record holds yet."""

    telemetry: Telemetry | None = None  # while walking
    messages: Messages = field(default_factory=Messages)
    prompt: str | None = None
    keys: tuple[tuple[str, str], ...] = ()


class View:
    """Draws a run and its status, to fit the terminal."""

    def __init__(self, run: Run, status: Status) -> None:
        self._run, self._status, self._records = run, status, Records(run)
        self._drawn_for: object = None
        self._blocks: list[Lines] = []

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        run, (width, height) = self._run, console.size
        title = console.render_lines(self._title(), options.update(height=None))[: height // 6 + 1]
        rows = max(height - len(title) - _OTHER_ROWS, 0)
        counts = len(run.trials), schedule.walks_done(run), len(run.corrected), len(run.batteries)
        stage = run.budget, run.redesigned_after, run.choice, run.comparison
        state = counts, len(run.scores), stage, width, height
        if state != self._drawn_for:  # the costly part changes only once a trial
            self._blocks = self._records.blocks(console, width, rows - _MESSAGE_ROWS)
            self._drawn_for = state
        middle, *below = self._blocks
        messages = self._messages(console, width, max(rows - len(middle), _MESSAGE_ROWS))
        rows = max(rows - len(messages), 0)
        for block in below:  # whole, or not at all
            if len(middle + block) > rows:
                break
            middle = middle + block
        for line in title:
            yield from (*line, Segment.line())
        yield self._progress()
        for line in Segment.set_shape(middle, width, rows):
            yield from (*line, Segment.line())
        yield one_line(self._health())
        yield from messages
        keys = (part for key, does in self._status.keys for part in ((key, "bold"), f" {does}  "))
        yield one_line(Text.assemble(*keys))

    def _title(self) -> RenderableType:
        run = self._run
        badge = "bold black on yellow" if run.header.simulated else "bold white on red"
        grid = Table.grid(expand=True, padding=(0, 1))
        grid.add_column(no_wrap=True)
        grid.add_column(ratio=1, overflow="fold")
        grid.add_column(max_width=32, overflow="fold")
        grid.add_row(
            Text(" robotrl ", "bold reverse"),
            Text(printable(wording.title(run))),
            Text(f" {printable(wording.where(run))} ", badge),
        )
        return grid

    def _progress(self) -> RenderableType:
        """Counts trials as their lines, the plot and `correct` number them."""
        run = self._run
        done, left = len(run.trials), schedule.likely_walks_left(run)
        if run.budget.check_pairs and not (run.is_searching and run.budget.trials):
            stage = "check"
        elif run.spec.has_baseline:
            is_early = len(run.scored["baseline"]) < schedule.BASELINE_WALKS
            stage = "baseline" if is_early else "choice" if schedule.is_choosing(run) else "search"
        else:
            stage = run.spec.role or "walk"
        if design := chosen_design(run):
            stage += f" from {printable(design.name)}" * (stage == "search")
        most = schedule.walks_left(run)
        about, limit = ("about ", f" ({done + most} at most)") if left < most else ("", "")
        time_left = (
            f"{about}{schedule.duration(schedule.seconds_left(run))} left" if left else "done"
        )
        grid = Table.grid(expand=True, padding=(0, 1))
        for ratio in (None, 1, None):
            grid.add_column(ratio=ratio, no_wrap=True)
        bar = ProgressBar(max(done + left, 1), done, complete_style="cyan")
        grid.add_row(
            Text(f"{stage} · {done} of {about}{done + left} trials{limit}", "bold"), bar, time_left
        )
        return grid

    def _health(self) -> Text:
        run, now = self._run, self._status.telemetry
        last = next((trial for trial in reversed(run.trials[-20:]) if trial.robot_time_s), None)
        if now:
            volts, tilt, loss, heat = now.battery_v, tilt_rad(now), now.link_loss, now.temperature_c
        elif last:
            volts, tilt, loss, heat = (
                last.battery_v,
                last.max_tilt_rad,
                last.link_loss,
                last.temperature_c,
            )
        else:
            volts = tilt = loss = heat = None
        link = "–" if loss is None else "ok" if loss < 0.005 else f"{loss:.0%} lost"
        readings = {
            "battery": "–" if volts is None else f"{volts:.2f} V",
            "tilt": "–" if tilt is None else f"{math.degrees(tilt):.0f}°",
            "link": link if run.config.port else "none",
            **({} if heat is None else {"servo": f"{heat:.0f} °C"}),
            "robot": f"{run.robot_time_s / 60:.1f} min",
            "falls": str(run.falls),
        }
        return Text.assemble(*(p for k, v in readings.items() for p in ((k, "dim"), f" {v}  ")))

    def _messages(self, console: Console, width: int, room: int) -> list[Text]:
        """The prompt, and above it the newest message and as many others as fit."""
        status = self._status
        prompt = Text(printable(status.prompt or ""), "bold yellow")
        lines = list(prompt.wrap(console, width)) if prompt else []
        for age, message in enumerate(reversed(status.messages.texts)):
            more = [*Text(printable(message)).wrap(console, width), *lines]
            if age and len(more) > room:
                break
            lines = more
        return [one_line(line) for line in [Text()] * (_MESSAGE_ROWS - 1 - len(lines)) + lines]
