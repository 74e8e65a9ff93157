"""A method's iterations as text: the columns of its table, and the plain lines."""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from robotrl.bench.iteration_table import TRIMMED, IterationTable, Perturbation
from robotrl.bench.iterations import is_regressed, score_meaning
from robotrl.bench.journal.records import Trial
from robotrl.bench.journal.run import Run
from robotrl.bench.objectives import Objective, objective_of
from robotrl.bench.schedule import BASELINE_WALKS
from robotrl.ui.text import table_rows

_OWN_DIGITS = 5  # significant, of the user's own objective, which may be of any size


class Digits(NamedTuple):
    """How many decimals are shown."""

    theta: int
    score: int

    @classmethod
    def of(cls, objective: Objective, more: int = 0) -> "Digits":
        """Enough to follow a step by. With one `more`, a calculator gets the same last digit."""
        if objective.unit:
            return cls(3 + more, objective.decimals + 2 + more)
        # The baseline sets the size, so that the digits stay the same all through a run.
        size = max(map(abs, list(objective.scores.values())[:BASELINE_WALKS]), default=0) or 1
        return cls(3 + more, max(_OWN_DIGITS - 1 - math.floor(math.log10(size)), 3) + more)


def cell(value: float | None, decimals: int = 4, sign: str = "-") -> str:
    """A table's number, which is empty while its value is unknown."""
    return "" if value is None else f"{value:{sign}z.{decimals}f}"


def columns(table: IterationTable, digits: Digits) -> dict[str, list[str]]:
    """The cells of the rule's table, under each heading."""

    def column(values: Iterable[float | None], decimals: int, sign: str = "-") -> list[str]:
        return [cell(value, decimals, sign) for value in values]

    rows = table.rows
    if table.method == "gradient":
        terms = {
            f"#{each.trial}": column(each.nudges, digits.theta - 1, "+")
            for each in table.perturbations
        }
        terms["gradient"] = column((row.direction for row in rows), digits.score - 2, "+")
        terms["s.d."] = column((row.doubt for row in rows), digits.score - 2)
        if rows[0].twins is not None:
            terms["twins"] = column((row.twins for row in rows), digits.score - 2, "+")
            terms["robot"] = [f"{row.from_robot:.0%}" for row in rows]
    elif table.method == "lecture":
        terms = {
            "nudge": column((row.nudge for row in rows), digits.theta, "+"),
            "J(theta+epsilon)": column((row.j_nudged for row in rows), digits.score),
            "quotient": column((row.direction for row in rows), digits.score - 1, "+"),
        }
    else:
        terms = {
            f"J({sign})": column((row.means[group] for row in rows), digits.score - 1)
            for group, sign in enumerate("-0+")
        }
        terms["A"] = column((row.adjustment for row in rows), digits.score - 1, "+")
    return {
        "theta": column((row.theta for row in rows), digits.theta),
        **terms,
        "step": column((row.step for row in rows), digits.theta, "+"),
        "new theta": column((row.new_theta for row in rows), digits.theta),
    }


def constants(table: IterationTable, digits: Digits) -> list[str]:
    """The numbers that all the rows share, as far as they are known."""
    walks = "1 walk" if table.walks == 1 else f"mean of {table.walks}"
    if table.method == "gradient":
        digits, walks = digits._replace(score=digits.score - 2), "fitted"
    known = (
        *((each, _measured(each, digits)) for each in table.perturbations),
        (table.j, f"J(theta) = {cell(table.j, digits.score)} ({walks})"),
        (table.trust, f"trust = {table.trust or 0:.2g}"),
        (table.norm, f"|A| = {cell(table.norm, digits.score - 1)}"),
        (table.epsilon, f"epsilon = {table.epsilon or 0:g}"),
        (table.alpha, f"{table.alpha_name} = {table.alpha or 0:.{digits.theta + 1}g}"),
    )
    return [words for value, words in known if value is not None]


def _measured(walk: Perturbation, digits: Digits) -> str:
    if walk.j is None:
        return f"#{walk.trial} {walk.outcome}"
    return f"J(#{walk.trial}) = {cell(walk.j, digits.score)}"


def formulas(table: IterationTable) -> list[str]:
    """How the columns come about."""
    if table.method == "gradient":
        shares = ["robot = share of the doubt that walks removed"] * (
            table.rows[0].twins is not None
        )
        return ["#N = trial N's nudge", *shares]
    if table.method == "lecture":
        return ["quotient = (J(theta+epsilon) - J(theta)) / nudge", "step = alpha x quotient"]
    return ["A = J(+) - J(-), or 0 if J(0) is best", "step = eta x A / |A|"]


def introduction(run: Run) -> str:
    words = f"J is {score_meaning(run)}. Theta runs from 0 to 1 between the bounds."
    regression = " The gradient is the regression of J on the nudges of all the walks so far."
    return words + regression * is_regressed(run)


def table_lines(run: Run, table: IterationTable) -> Iterator[str]:
    """A finished iteration."""
    if not table.has_probes:
        return
    digits = Digits.of(objective_of(run), more=1)
    name = f"Iteration {table.number}" + ", a retry" * table.is_retry
    yield ": ".join(filter(None, (name, ", ".join(constants(table, digits)))))
    yield f"  {'; '.join(formulas(table))}."
    names = ["parameter", *(row.parameter.name for row in table.rows)]
    # `gradient` has more columns, and its steps are not for checking with a calculator.
    shown = columns(table, Digits.of(objective_of(run)) if table.method == "gradient" else digits)
    cells = [
        [heading, *column]
        for heading, column in shown.items()
        if any(column) or not is_regressed(run)
    ]
    lines = table_rows(list(zip(names, *cells, strict=True)), gap=" ")
    for line, note in zip(lines, ["", *(row.note for row in table.rows)], strict=True):
        yield f"  {line} *" if note == TRIMMED else f"  {line}  {note}".rstrip()
    yield from (
        f"  * {row.parameter.name} is {TRIMMED}." for row in table.rows if row.note == TRIMMED
    )
    yield from (f"  {note}" for note in table.notes)
    if not table.has_step:
        yield "  The search ended before it could take this step."
        if table.number == 1:
            yield "  If a nudged gait clearly beat the start, that is the tuned gait."


def fate_line(table: IterationTable) -> str:
    return f"The step of iteration {table.number} was {table.outcome}."


def trial_working(run: Run, table: IterationTable, trial: Trial, score: float | None) -> str:
    """What a trial of this iteration added to its table, given the rule's score for it."""
    assert trial.proposal
    digits, moves = Digits.of(objective_of(run), more=1), trial.proposal.moves
    decimals = digits.score - 2 * (table.method == "gradient")
    scored = "" if score is None else f", J = {cell(score, decimals)}"
    corrected = " (corrected for the battery)" * (table.is_corrected and score is not None)
    if trial.proposal.memory.get("role") == "final":
        return f"one of the best gaits again{scored}{corrected}"
    if not any(moves) and trial.proposal.memory.get("role") == "probe":
        return f"theta again, as no nudge could be walked{scored}{corrected}"
    if not any(moves):
        is_new = "from" in trial.proposal.memory
        return f"{'the new theta' if is_new else 'theta itself'}{scored}{corrected}"
    if table.method != "lecture":
        signs = " ".join("+" if move > 0 else "-" if move < 0 else "0" for move in moves)
        return f"signs {signs}{scored}{corrected}"
    row = next(row for row, move in zip(table.rows, moves, strict=True) if move)
    parameter, played = row.parameter, trial.played
    nudged = f"{parameter.name} from {parameter.at(row.theta):.4g} to {played[parameter.name]:.4g}"
    if row.trial != trial.number or None in (row.j_nudged, table.j):
        return nudged
    return (
        f"{nudged}, nudge = {cell(row.nudge, digits.theta, '+')}, "
        f"J(theta) = {cell(table.j, digits.score)}, "
        f"J(theta+epsilon) = {cell(row.j_nudged, digits.score)}{corrected}, "
        f"quotient = {cell(row.direction, digits.score - 1, '+')}"
    )
