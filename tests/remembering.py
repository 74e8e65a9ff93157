"""Spares each test the work that an earlier one did on the same file, robot and gait.

Most tests tune the same robot from the same seed, so they ask the same again and again. Each
function here depends on nothing but what is in its key.
"""

from functools import cache
from weakref import WeakKeyDictionary

from robotrl.files import schema
from robotrl.files.text import shipped_folder
from robotrl.gait.family import GaitFamily, Unwalkable
from robotrl.twin import forecast

_known = {}  # for each robot, and each twin of it, what has been worked out
_owners = WeakKeyDictionary()


def _memory_of(owner, *traits):
    if owner not in _owners:
        _owners[owner] = _known.setdefault(repr((owner.body.mechanics, traits)), {})
    return _owners[owner]


def remember(patch):
    """Reads each shipped file once, and has like robots share their cycles and forecasts."""
    read, work_out, walk = schema.load, GaitFamily.cycle, forecast.quick_walk
    read_once, shipped = cache(read), (shipped_folder("calibrations"), shipped_folder("sims"))

    def load(path, kind):
        return (read_once if path.parent in shipped else read)(path, kind)

    def cycle(family, gait, forward=1.0, turn=0.0):
        cycles, key = _memory_of(family), (family.playback, *gait.items(), forward, turn)
        if key not in cycles:
            try:
                cycles[key] = work_out(family, gait, forward, turn)
            except Unwalkable as error:
                cycles[key] = str(error)
        if isinstance(cycles[key], str):
            raise Unwalkable(cycles[key])
        return cycles[key]

    def quick_walk(twin, cycle, least_s):
        walks = _memory_of(twin, twin.world, twin.engine_name)
        if (key := (cycle.angles_rad.tobytes(), cycle.period_s, least_s)) not in walks:
            walks[key] = walk(twin, cycle, least_s)
        return walks[key]

    patch.setattr(schema, "load", load)
    patch.setattr(GaitFamily, "cycle", cycle)
    patch.setattr(forecast, "quick_walk", quick_walk)
