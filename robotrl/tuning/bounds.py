"""Turns `--param` into a search space."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from robotrl.bench.objectives import SPEED, Objective
from robotrl.errors import InputError, suggest
from robotrl.files.text import parse_number
from robotrl.gait.family import GaitFamily
from robotrl.gait.gait import Gait
from robotrl.gait.parameters import goes_forwards, starting_at, with_bounds
from robotrl.gait.space import SearchSpace
from robotrl.gait.traits import PEAK_HALF_WIDTHS
from robotrl.twin.start import cautious_start

Params = Sequence[str] | Mapping[str, Any]  # as flags give them, or as a script does


def search_space(
    family: GaitFamily, params: Params, objective: Objective | None = None, wide: bool = False
) -> SearchSpace:
    """The robot's bounds, or its wide ones, with the objective's direction, then the user's own."""
    bounds: dict[str, tuple[float | None, float | None]]
    bounds = {
        name: (value, value) for name, value in (objective.fixes if objective else {}).items()
    }
    for name, value in _given(params):
        ends = tuple(value) if isinstance(value, tuple | list) else (value, value)
        if len(ends) != 2:
            raise InputError(f"--param {name}: give one number, or a low and a high bound.")
        if problem := family.domain.fault_in_bounds(name, (ends[0], ends[1])):
            raise InputError(f"--param {name}: {problem}")
        low, high = (None if end is None else float(end) for end in ends)
        bounds[name] = low, high
    leans = goes_forwards(with_bounds(family.parameters, bounds))
    if not leans and objective and (objective is SPEED or objective.keeps_speed):
        raise InputError(
            f"--param forward: {objective.name} needs a gait that goes forwards. Use --objective "
            "backward, left or right."
        )
    usual = family.parameters if leans else family.level_parameters
    parameters = with_bounds(family.wide_parameters(leans) if wide else usual, bounds)
    return SearchSpace(family, starting_at(parameters, cautious_start(family, bounds).gait))


def narrowed_to_peaks(space: SearchSpace, starts: Sequence[Gait], params: Params) -> SearchSpace:
    """Draws the bounds of sharply peaked parameters in around the starts, unless the user set them.

    A nudge down one side of a peak would swamp the gradient, and every step would then overshoot.
    """
    chosen = {*space.family.body.bounds, *(name for name, _ in _given(params))}
    bounds = {
        each.name: (
            max(each.low, round(min(start[each.name] for start in starts) - half, 4)),
            min(each.high, round(max(start[each.name] for start in starts) + half, 4)),
        )
        for each in space.free
        if each.name not in chosen
        if (half := PEAK_HALF_WIDTHS.get(each.name))
    }
    return space.within(bounds)


def fixed_but_for(space: SearchSpace, start: Gait, only: Sequence[str]) -> SearchSpace:
    """Fixes every parameter at its starting value, except those named. With none, all stay free."""
    free = {name.strip().lower() for name in only} or set(space.names)
    if unknown := sorted(free - set(space.names)):
        raise InputError(
            f"--only {unknown[0]}: is not a parameter that this run can change. "
            f"{suggest(unknown[0], space.names)}"
        )
    fixed = {name: (start[name], start[name]) for name in space.names if name not in free}
    return space.within(fixed)


def _given(params: Params) -> Iterable[tuple[str, Any]]:
    return params.items() if isinstance(params, Mapping) else map(_param, params)


def _param(text: str) -> tuple[str, list[float | None]]:
    name, _, values = text.partition("=")
    try:
        ends = [parse_number(end) if end.strip() else None for end in values.split(":")]
    except ValueError as error:
        raise InputError(f"--param {text}: {error}. Give NAME=VALUE or NAME=LOW:HIGH.") from error
    return name.strip().lower(), ends * 2 if len(ends) == 1 else ends
