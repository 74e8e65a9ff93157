"""The gait that a tuning run starts from, brought within its bounds and its servos."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from robotrl.bench.journal.run import Run
from robotrl.errors import InputError
from robotrl.gait.family import Unwalkable
from robotrl.gait.gait import Gait
from robotrl.gait.named import NamedGait
from robotrl.gait.parameters import FORWARD
from robotrl.gait.space import SearchSpace
from robotrl.runs.fit import parametric_gait
from robotrl.runs.gaits import GaitSource
from robotrl.twin.forecast import Forecast
from robotrl.twin.start import cautious_start


def starting_gait(
    start: str | Path | Mapping[str, float],
    space: SearchSpace,
    forecast: Forecast,
    angle_unit: str | None = None,
) -> tuple[NamedGait, Run | None, str | None]:
    """The starting gait within the bounds, the run that it comes from, and what was done to it."""
    family, earlier, fitting = space.family, None, None
    if not isinstance(start, str | Path):
        gait = NamedGait("start", family.domain.checked(start))
    elif GaitSource(start).is_start:
        bounds = {each.name: (each.low, each.high) for each in space.parameters}
        gait = NamedGait("start", cautious_start(family, bounds).required())
    else:
        source = GaitSource(start, angle_unit)
        read = None if source.is_table else source.read(family)
        if read and read.has_parameters:
            gait, earlier = read, source.run
        else:
            gait, fitting = parametric_gait(source, family)
    given, inside = gait.parameters, space.clipped(gait.parameters)
    if inside.direction != 1:  # a reflex would fight a turn, and is trained going forwards
        gait = replace(gait, reflex=None)
    inside = _nearest_walkable(space, inside, forecast)
    moves = [
        f"{name} from {given[name]:g} to {inside[name]:g}"
        for name in dict.fromkeys([FORWARD.name, *inside])
        if abs(inside[name] - given[name]) > 1e-6
    ]
    if inside.waveform != given.waveform:
        moves.append("less of its waveform" if inside.waveform else "no waveform")
    notice = f"The starting gait was moved to suit the bounds and the servos: {', '.join(moves)}."
    return replace(gait, parameters=inside), earlier, notice if moves else fitting


def _nearest_walkable(space: SearchSpace, gait: Gait, forecast: Forecast) -> Gait:
    """The first gait, on the way back to gentle ones, that the robot can keep up."""
    objection = None
    for tried in space.backing_off(gait):
        try:
            cycle = space.family.cycle(space.as_played(tried))
            forecast.require_cool(cycle)
            if not forecast.stays_cool(cycle, {}):
                raise Unwalkable("it may overheat the servos in more than one twin in ten")
        except Unwalkable as error:
            objection = objection or error
        else:
            return tried
    raise InputError(
        f"{space.family.body.name} cannot walk even a gentle gait within these bounds: "
        f"{objection}. Widen any --param, or `parameters` in the robot file. If none is set, check "
        "the file's servo and masses: as described, it needs stronger servos or less weight."
    )
