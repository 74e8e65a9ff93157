"""The middle of the screen: what the run's records show. It changes only once a trial."""

import textwrap
from collections.abc import Iterable

from rich.console import Console, Group, RenderableType
from rich.rule import Rule
from rich.segment import Segment
from rich.text import Text

from robotrl.bench import schedule
from robotrl.bench.designs import walked_design
from robotrl.bench.iterations import follow_iterations, has_iterations
from robotrl.bench.journal.records import Trial
from robotrl.bench.journal.run import Run
from robotrl.bench.objectives import SPEED, objective_of
from robotrl.bench.results import current_gait_values
from robotrl.bench.scoring import Scorer
from robotrl.ui import wording
from robotrl.ui.design_wording import design_table
from robotrl.ui.live.iteration import IterationPanel
from robotrl.ui.live.parameters import BEST, label, nudged_trial, parameter_table, quantity
from robotrl.ui.live.plot import trial_plot
from robotrl.ui.text import printable, table_rows

Lines = list[list[Segment]]

_FOOT_ROWS, _FOOTNOTE_ROWS = 3, 5
_NARROWEST_WITH_PLOT = 78
_WANTED_PLOT, _NARROWEST_PLOT = 22, 17  # columns, beside an iteration's table


class Records:
    """Draws the plot with the tables beside it, and then the lines that go below them."""

    def __init__(self, run: Run) -> None:
        self._run, self._objective = run, objective_of(run)
        self._iterations = follow_iterations(run) if has_iterations(run) else None

    def blocks(self, console: Console, width: int, rows: int) -> list[Lines]:
        """Blocks of whole lines, most needed first. Those after the first may not all fit."""
        run, trials, objective = self._run, list(self._run.trials), self._objective

        def drawn(renderable: RenderableType, columns: int = width) -> Lines:
            return console.render_lines(renderable, console.options.update(width=columns))

        scorer = Scorer.of(run)
        walked = (trial for trial in trials if objective.value(trial) is not None)
        best = max(walked, key=lambda trial: scorer.score(objective.metrics(trial)), default=None)
        right_width = width if width < _NARROWEST_WITH_PLOT else min(max(width // 2 + 6, 46), 96)
        if len(trials) + schedule.walks_left(run) < 2:  # one walk makes no chart
            right_width = width
        tables, below = [], self._reflex() if run.spec.trains_reflex else self._best(best)
        if run.spec.makes_set:  # its gaits are meant to differ, so none is best
            below = []
        foot_rows = _FOOT_ROWS
        if panel := self._iteration(width - 1 - _WANTED_PLOT):
            right_width = max(right_width, panel.width)
            right_width = right_width if width - right_width > _NARROWEST_PLOT else width
            tables.append(Group(heading_rule(panel.heading()), *map(one_line, panel.lines())))
            below, foot_rows = [*panel.footnotes(), *below], _FOOT_ROWS + _FOOTNOTE_ROWS
        elif designs := self._designs():
            right_width = max(right_width, len(designs[0]))
            right_width = right_width if width - right_width > _NARROWEST_PLOT else width
            texts = Text(designs[0], "dim"), *(Text(printable(line)) for line in designs[1:])
            tables.append(Group(heading_rule("designs"), *map(one_line, texts)))
        if run.spec.tunes_gait:
            heading = heading_rule(self._gait_heading(with_nudge=not panel))
            tables.append(Group(heading, parameter_table(run, best, right_width)))
        right: Lines = []
        for table in (drawn(each, right_width) for each in tables):
            if not right or len(right + table) <= rows - foot_rows:
                right += table
        height = max(rows - foot_rows, len(right))
        latest: Lines = []
        for trial in reversed(trials):
            lines = drawn(_trial_line(run, trial), right_width)
            if len(right + lines + latest) >= height:
                break
            latest = lines + latest
        right += drawn(heading_rule("latest trials"), right_width) * bool(latest) + latest
        panels = Segment.set_shape(right, right_width, height)
        if (left_width := width - right_width - 1) > 0:
            left = drawn(self._plot(trials, left_width, height), left_width)
            left = Segment.set_shape(left, left_width + 1, height)
            panels = [a + b for a, b in zip(left, panels, strict=True)]
        return [panels, *map(drawn, below)]

    def _iteration(self, width: int) -> IterationPanel | None:
        run = self._run
        tables = self._iterations.tables(latest=3) if self._iterations and run.is_searching else []
        return IterationPanel(run, tables, width) if tables and run.scored["search"] else None

    def _designs(self) -> list[str]:
        """Their table, until the search begins. It has room for one of the robot's figures."""
        rows = [] if self._run.scored["search"] else design_table(self._run)
        return table_rows([[*row[:3], row[-1]] for row in rows], gap=" ") if rows else []

    def _plot(self, trials: list[Trial], width: int, height: int) -> RenderableType:
        run, objective = self._run, self._objective
        current = current_gait_values(run) if run.spec.tunes_gait else {}
        total = len(trials) + schedule.walks_left(run)
        *first, last = textwrap.wrap(printable(objective.heading), width - 2)
        size = width, height - 1 - len(first)
        sides = ("start or existing", "tuned") if run.spec.against else run.sides
        designs = [trial.number for trial in trials if walked_design(run, trial)]
        plot = trial_plot(trials, designs, current, objective, sides, total, size)
        return Group(
            *(Text(each, "bold") for each in first), heading_rule(last), *map(one_line, plot)
        )

    def _gait_heading(self, with_nudge: bool) -> str:
        trial = nudged_trial(self._run) if with_nudge else None
        if not trial:
            return "gait"
        objective = self._objective
        if (value := objective.value(trial)) is None:
            return f"gait · trial {trial.number}'s nudge: {trial.outcome}"
        value = trial.speed_m_s if objective is SPEED else value  # as the trial's own line has it
        return f"gait · trial {trial.number}'s nudge gave {objective.figure(value)}"

    def _reflex(self) -> list[RenderableType]:
        weights = self._run.reflex.weights.items() if self._run.reflex else ()
        values = ((name.split("_")[0], f"{1000 * weight:+z.1f}") for name, weight in weights)
        return [heading_rule("reflex: mm of stride for each radian"), _named(values)]

    def _best(self, best: Trial | None) -> list[RenderableType]:
        if best is None:
            return [heading_rule("best walk so far")]
        objective = self._objective
        heading = Text.assemble(
            ("◆", BEST),
            " best walk so far: ",
            (objective.figure(objective.value(best) or 0), "bold"),
            " allowing for veer" * (objective is SPEED and best.turn_rad_s is not None),
            f", trial {best.number}",
        )
        values: dict[str, list[str]] = {}
        for parameter in self._run.space.parameters if best.gait else ():
            # The front and rear of a pair share one name: "lift 9.1mm/8.0mm".
            name, value = label(parameter), best.played[parameter.name]
            name = name.removeprefix("front ")
            name = name.removeprefix("rear ") if name.removeprefix("rear ") in values else name
            values.setdefault(name, []).append(quantity(parameter, value).replace(" ", ""))
        return [
            heading_rule(heading),
            _named((name, "/".join(each)) for name, each in values.items()),
        ]


def one_line(text: Text) -> Text:
    text.no_wrap, text.overflow, text.end = True, "ellipsis", "\n"
    text.rstrip()
    return text


def _named(values: Iterable[tuple[str, str]]) -> Text:
    parts = (Text.assemble((name.replace(" ", "_") + "=", "dim"), value) for name, value in values)
    return Text("  ").join(parts)


def _trial_line(run: Run, trial: Trial) -> Text:
    style = {"walked": "", "fell": "red"}.get(trial.outcome, "yellow")
    return Text.assemble(
        (f"{trial.number:4} {printable(wording.role(run, trial)):13} ", "dim"),
        (printable(wording.outcome(run, trial)), style),
    )


def heading_rule(title: str | Text) -> Rule:
    return Rule(Text(title, "bold") if isinstance(title, str) else title, align="left", style="dim")
