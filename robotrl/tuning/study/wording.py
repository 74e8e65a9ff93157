"""A study in words and tables, for both the terminal and its page."""

from collections.abc import Iterator

from robotrl.bench.objectives import Objective
from robotrl.bench.verdict import NOT_PROVEN
from robotrl.tuning.study.results import STOPPED, Study, Variant
from robotrl.ui.text import table_rows


def title(study: Study) -> str:
    seeds = study.seeds
    which = f"seeds {seeds[0]} to {seeds[-1]}" if len(seeds) > 1 else f"seed {seeds[0]}"
    return f"{study.robot} · {study.objective.quantity} · {which}"


def table(study: Study, world: str) -> list[list[str]]:
    """A row of headings, and a row for each variant."""
    objective = study.objective
    headings = [objective.heading, "Mean", "Worst (seed)", "Proven", "Falls", "Walks"]
    return [headings, *(_row(variant, objective) for variant in study.worlds[world])]


def findings(study: Study, world: str) -> Iterator[str]:
    objective, variants = study.objective, study.worlds[world]
    yield f"The starting gait's mean is {objective.figure(variants[0].mean('start'))}."
    for lead in study.leads(world):
        low, high = sorted(objective.sign * end for end in lead.interval)
        span = f"{low:+z.{objective.decimals}f} to {high:+z.{objective.decimals}f} {objective.unit}"
        verdict = "no clear difference" if lead.verdict == NOT_PROVEN else lead.verdict
        pair = f'"{lead.variant.name}" against "{lead.rival.name}"'
        yield f"{pair}: {verdict}, {span.strip()} (95% interval)."
    if len(study.seeds) == 1:
        yield "One seed gives no interval. Give more --seeds to compare."
    for variant in variants:
        if designed := sum(each.is_designed for each in variant.results):
            yield (
                f'"{variant.name}" began from a design in {designed} of its runs, so its gain is '
                "not the search's alone."
            )
        if broken := sum(each.limits_met is False for each in variant.results):
            yield f'"{variant.name}" broke a limit in {broken} of its runs.'
        for each in variant.results:
            if each.verdict == STOPPED:
                yield f'"{variant.name}" stopped early on seed {each.seed}. {each.stopped_by}'
                break


def study_lines(study: Study) -> Iterator[str]:
    for world in study.worlds:
        yield f"\n{title(study)} · simulated, world {world}"
        yield from table_rows(table(study, world), gap="  ")
        yield from findings(study, world)


def _row(variant: Variant, objective: Objective) -> list[str]:
    def number(value: float) -> str:
        return f"{value:z.{objective.decimals}f}"

    (mean, interval), worst = list(variant.curve().values())[-1], variant.worst(objective)
    return [
        variant.name,
        number(mean) + (f" ± {number(interval[1] - mean)}" if interval else ""),
        f"{number(worst.tuned)} ({worst.seed})",
        f"{variant.count(objective.verdicts[0])} of {len(variant.results)}",
        str(sum(each.falls for each in variant.results)),
        f"{variant.mean('walks'):.0f}",
    ]
