"""A run's designs in plain words, and their part in its gain."""

from collections.abc import Iterator

from robotrl.bench.designs import design_results, gain_split
from robotrl.bench.journal.run import Run
from robotrl.bench.objectives import objective_of
from robotrl.ui.text import table_rows


def design_table(run: Run) -> list[list[str]]:
    """A row of headings, then a row for the start and for each design. Empty if there are none."""
    objective, results = objective_of(run), design_results(run)
    is_trimmed = any(each.measured_straight is not None for each in results)

    def number(value: float | None) -> str:
        return "–" if value is None else f"{value:z.{objective.decimals}f}"

    rows = [
        [
            each.name + " (chosen)" * each.is_chosen,
            "{} ({} to {})".format(*map(number, (each.expected, *each.expected_range))),
            *[number(each.measured_straight)] * is_trimmed,
            number(each.measured),
            str(each.walks) + f" ({each.falls} fell)" * bool(each.falls),
        ]
        for each in results
    ]
    measured = ["robot, no veer", "with veer"] if is_trimmed else ["robot"]
    headings = [objective.heading, "twins expected", *measured, "walks"]
    return [headings, *rows] if rows else []


def split_sentence(run: Run) -> str | None:
    if not (split := gain_split(run)):
        return None
    figure = objective_of(run).figure
    design, tuning = (
        f"{'gained' if part >= 0 else 'lost'} about {figure(abs(part))}"
        for part in (split.design, split.tuning)
    )
    walks = "one walk" if split.design_walks == 1 else f"{split.design_walks} walks"
    return (
        f"The design {design} on the start, and tuning on the robot then {tuning}. "
        f"That split is rough: it rests on {walks} of the design, on a fuller battery."
    )


def design_lines(run: Run) -> Iterator[str]:
    if table := design_table(run):
        yield "The designs, before any tuning:"
        yield from (f"  {line}" for line in table_rows(table, gap="  "))
    if sentence := split_sentence(run):
        yield sentence
