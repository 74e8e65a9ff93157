"""A run's designs in plain words, and their part in its gain."""

from robotrl.bench.designs import design_results, gain_split
from robotrl.bench.journal.run import Run
from robotrl.bench.objectives import objective_of

_NOISE_PERCENT = 10  # of the gain, by which one walk of the design may be out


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
    """How much of the gain over the start is the design's. It is too rough for finer steps."""
    split = gain_split(run)
    if not split or split.design + split.tuning <= 0:
        return None
    share = 5 * round(20 * split.design / (split.design + split.tuning))
    gain = "the gain" + " over the start" * bool(run.spec.against)
    if share >= 100 - _NOISE_PERCENT:
        return f"The design gave most or all of {gain}. The walks after it added little or none."
    if share <= 0:
        return f"The design gave none of {gain}. It all came from the walks after it."
    return f"The design gave about {share}% of {gain}, and the walks after it {100 - share}%."
