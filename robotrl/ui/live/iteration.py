"""The table of a method's iteration, which fills in as its probes are walked."""

from collections.abc import Sequence
from dataclasses import replace

from rich.text import Text

from robotrl.bench.iteration_table import CLIPPED, FELL, HELD, REJECTED, TRIMMED, IterationTable
from robotrl.bench.iterations import score_meaning
from robotrl.bench.journal.run import Run
from robotrl.bench.objectives import objective_of
from robotrl.bench.schedule import reference_is_due
from robotrl.ui.iteration_text import Digits, columns, constants, formulas
from robotrl.ui.live.parameters import LATEST, label, quantity
from robotrl.ui.text import printable

_SYMBOLS = {
    "theta": "θ",
    "epsilon": "ε",
    "alpha": "\N{GREEK SMALL LETTER ALPHA}",
    "eta": "η",
    " x ": " × ",
}
_NUDGING = "bold yellow"
_STARRED = {HELD: "held at the edge", CLIPPED: "clipped", FELL: "fell", REJECTED: "rejected"}
_STARRED[TRIMMED] = TRIMMED
_SHOWN_PERTURBATIONS = 2
_GROUPS = {-1: "J(-)", 0: "J(0)", 1: "J(+)"}


class IterationPanel:
    """Shows the latest of these iterations that has numbers, in `width` columns if it can."""

    def __init__(self, run: Run, tables: Sequence[IterationTable], width: int) -> None:
        self._run, self._latest = run, tables[-1]
        filled = (table for table in reversed(tables) if table.has_probes)
        table = next(filled, tables[-1])
        self._table = table = _last_step(tables) if table.method == "gradient" else table
        self._digits = Digits.of(objective_of(run))
        self._columns = {
            heading.replace("theta+epsilon", "θ+ε").replace("theta", "θ"): cells
            for heading, cells in columns(table, self._digits).items()
        }
        # Room for numbers that are still to come, so that the columns keep their places.
        least = {"nudge": 6, "step": 6, "A": self._digits.score + 2}
        least["J(θ+ε)"] = self._digits.score + 2
        least |= dict.fromkeys(_GROUPS.values(), self._digits.score + 1)
        self._widths = {
            heading: max(len(heading), least.get(heading, 0), *map(len, cells))
            for heading, cells in self._columns.items()
        }
        self._names = [label(row.parameter) for row in table.rows]
        self._name_width = 1 + max(len("parameter"), *map(len, self._names))
        for spare in {"kohl-stone": ["new θ"], "gradient": ["new θ", "θ"]}.get(table.method, ()):
            if self.width > width:
                del self._columns[spare], self._widths[spare]
        if self.width + 9 <= width:
            values = [quantity(row.parameter, row.parameter.at(row.theta)) for row in table.rows]
            self._columns, self._widths["value"] = {"value": values, **self._columns}, 8

    @property
    def width(self) -> int:
        return self._name_width + sum(1 + width for width in self._widths.values()) + 1

    def heading(self) -> Text:
        table, latest = self._table, self._latest
        if table.method == "gradient":
            step = f" · gradient and step of iteration {table.probes_from}"
            return Text("latest nudges" + step * table.has_step, "bold")
        heading = Text(f"iteration {table.number} · ", "bold")
        if table.next_nudged:
            when = "now nudging" if self._is_nudging else "next to nudge:"
            return heading.append(f"{when} {label(table.next_nudged)}", _NUDGING)
        if not table.has_step:
            return heading.append(f"{table.probes} of {table.probes_needed} probes")
        if table.fate != "undecided":
            heading.append("step kept" if table.fate == "kept" else "step lost")
            return heading.append(", back to the best θ" * (latest.fate == "under way"))
        return heading.append("half the step, " * table.is_retry + "walking the new θ")

    def lines(self) -> list[Text]:
        table, widths = self._table, self._widths
        latest = self._run.scored["search"][-1].proposal
        is_here = latest and latest.iteration == table.number and any(latest.moves)
        moves = latest.moves if latest and is_here else [None] * len(table.rows)
        newest = "nudge", "J(θ+ε)", "quotient", f"#{self._run.scored['search'][-1].number}"
        headings = "".join(f" {heading:>{widths[heading]}}" for heading in self._columns)
        lines = [Text(f"{' parameter':{self._name_width}}{headings}", "dim")]
        for place, (row, move) in enumerate(zip(table.rows, moves, strict=True)):
            is_next = row.parameter == table.next_nudged
            name = f"{'▸' if is_next else ' '}{self._names[place]}"
            line = Text().append(name.ljust(self._name_width), _NUDGING if is_next else "")
            group = None if move is None else _GROUPS[(move > 0) - (move < 0)]
            for heading, cells in self._columns.items():
                is_new = heading == group or (move and heading in newest)
                line.append(f" {cells[place]:>{widths[heading]}}", LATEST if is_new else "")
            lines.append(line.append("*" * any(note in row.note for note in _STARRED), "yellow"))
        return lines

    def footnotes(self) -> list[Text]:
        """The constants, what the stars mean, the formulas and the notes, most needed first."""
        table = self._table
        starred = {
            brief: [label(row.parameter) for row in table.rows if note in row.note]
            for note, brief in _STARRED.items()
        }
        stars = "; ".join(f"{why}: {', '.join(names)}" for why, names in starred.items() if names)
        shared = [*constants(table, self._digits), *["battery-corrected"] * table.is_corrected]
        return [
            Text(_symbols("   ".join(shared)), "bold"),
            Text(printable(f"J is {score_meaning(self._run)}."), "dim"),
            *([Text(f"* {stars}", "yellow")] if stars else []),
            Text(_symbols("   ".join(formulas(table))), "dim"),
            *(Text(note, "dim") for note in table.notes),
        ]

    @property
    def _is_nudging(self) -> bool:
        """Whether the next walk is sure to be the next probe."""
        return self._table.probes > 0 and not reference_is_due(self._run)


def _last_step(tables: Sequence[IterationTable]) -> IterationTable:
    """The latest walks, beside the latest step. A step is recorded only with the walk after it."""
    stepped = next((table for table in reversed(tables) if table.has_step), tables[-1])
    walks = tuple(each for table in tables for each in table.perturbations)
    return replace(stepped, number=tables[-1].number, perturbations=walks[-_SHOWN_PERTURBATIONS:])


def _symbols(text: str) -> str:
    for word, symbol in _SYMBOLS.items():
        text = text.replace(word, symbol)
    return text
