"""Warnings about the ways in which runs were not made alike."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Any

from robotrl.bench.iterations import classic_rule
from robotrl.bench.journal.run import Run
from robotrl.bench.results import shifted_starts
from robotrl.files.schema import flat
from robotrl.gait.traits import PEAK_HALF_WIDTHS
from robotrl.ui.wording import OLD_TWIN

_MOST_KEYS = 3
_NEW_WORLD = "The world {} was changed between runs"

Runs = Mapping[str, Run]  # by name


def mismatches(runs: Runs) -> list[str]:
    """A sentence or two for each difference that bears on the runs' figures."""
    runs = {f'"{name}"': run for name, run in runs.items()}  # a label may hold commas
    twins = _where(runs, lambda run: run.config.world is not None)
    judged = _where(runs, lambda run: run.spec.has_objective)
    searches = _where(runs, lambda run: run.spec.tunes_gait)
    learners = _where(runs, lambda run: run.spec.learns)
    robots = _differing(runs, "The robots differ", lambda run: run.header.body.name)
    origins = _differing(
        runs,
        "Simulated and real walks are mixed",
        lambda run: "simulated" if run.header.simulated else "real",
    )
    worlds = _differing(twins, "The worlds differ", lambda run: (run.config.world or {})["name"])
    # The classic rules narrow some bounds, which is a part of those methods.
    is_mixed = len({classic_rule(run) is None for run in searches.values()}) > 1
    set_by_method = PEAK_HALF_WIDTHS if is_mixed else ()
    found = [
        origins,
        robots,
        *_edited(
            runs, "The robot {} was changed between runs", lambda run: run.header.body.plain()
        ),
        worlds,
        # The old twin's worlds had fewer keys, so they are set only against each other.
        *_edited(_where(twins, _is_old), _NEW_WORLD, lambda run: run.config.world),
        *_edited(_where(twins, lambda run: not _is_old(run)), _NEW_WORLD, lambda r: r.config.world),
        _differing(twins, "The engines differ", lambda run: run.config.engine or OLD_TWIN),
        _differing(judged, "The objectives differ", lambda run: run.spec.objective),
        _differing(judged, "The limits differ", _limits),
        _differing(runs, "The sensors differ", lambda run: run.config.measure),
        _differing(runs, "The walk times differ", lambda run: f"{run.config.walk_s:g} s"),
        # Another robot has another start and other bounds, which need no saying.
        *_edited(learners, "The starting gaits differ", _start),
        *_edited(searches, "The bounds differ", lambda run: _bounds(run, set_by_method)),
        _differing(
            searches,
            "The searches began differently",
            lambda run: "from a design" if run.is_designed else "from the start",
        ),
        _baselines(runs, is_explained=bool(origins or worlds)),
    ]
    return list(filter(None, found))


def _where(runs: Runs, holds: Callable[[Run], bool]) -> Runs:
    return {name: run for name, run in runs.items() if holds(run)}


def _differing(runs: Runs, heading: str, value: Callable[[Run], str]) -> str | None:
    names: dict[str, list[str]] = {}
    for name, run in runs.items():
        names.setdefault(value(run), []).append(name)
    told = "; ".join(f"{each} in {_listed(holders)}" for each, holders in names.items())
    return f"{heading}: {told}." if len(names) > 1 else None


def _edited(runs: Runs, heading: str, content: Callable[[Run], Any]) -> Iterator[str]:
    """Yields the keys that differ among things of one name, such as two states of a robot file."""
    groups: dict[str, dict[str, dict[str, Any]]] = {}
    for name, run in runs.items():
        values = dict(flat(content(run)))
        groups.setdefault(values["name"], {})[name] = values
    for thing, group in groups.items():
        (first, then), *others = group.items()
        edits: dict[str, list[str]] = {}  # each with the runs that have it
        for other, now in others:
            if keys := [key for key in then | now if then.get(key) != now.get(key)]:
                told = [f"{k} is {now.get(k, 'unset')}, not {then.get(k, 'unset')}" for k in keys]
                more = f"; and {len(told) - _MOST_KEYS} more" * (len(told) > _MOST_KEYS)
                edits.setdefault("; ".join(told[:_MOST_KEYS]) + more, []).append(other)
        if edits:
            said = (f"In {_listed(who)}, against {first}: {edit}." for edit, who in edits.items())
            yield " ".join([f"{heading.format(thing)}.", *said])


def _is_old(run: Run) -> bool:
    return run.config.engine is None


def _limits(run: Run) -> str:
    return " and ".join(sorted(map(str, run.spec.limits))) or "none"


def _start(run: Run) -> dict[str, object]:
    waveform = run.header.start.waveform
    has_reflex = run.header.reflex and run.spec.tunes_gait
    return {
        "name": run.header.body.name,
        **run.header.start,
        **(waveform.named if waveform else {}),
        "reflex": "on" if has_reflex else "off",
    }


def _bounds(run: Run, left_out: Collection[str]) -> dict[str, object]:
    kept = (each for each in run.header.parameters if each.name not in left_out)
    return {"name": run.header.body.name} | {p.name: f"{p.low:g}:{p.high:g}" for p in kept}


def _baselines(runs: Runs, is_explained: bool) -> str | None:
    names, shifted = list(runs), shifted_starts(list(runs.values()))
    if not shifted:
        return None
    told = "; ".join(f"{speed_m_s:.3f} m/s in {names[at]}" for at, speed_m_s in shifted.items())
    configs = [runs[names[at]].config for at in shifted]
    if is_explained:
        cause = ""
    elif len({config.seed for config in configs if config.world}) > 1:
        cause = " Each seed gives the twin other flaws."
    else:
        cause = " That suggests another floor or battery, or a worn servo."
    return f"The baselines differ by more than their noise. One gait walked at {told}.{cause}"


def _listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
