"""Spares each test the work that an earlier one did on the same file, robot and gait.

Most tests tune the same robot from the same seed, so they ask the same again and again. Each
function here depends on nothing but what is in its key.
"""

from functools import cache
from weakref import WeakKeyDictionary

from robotrl.files import schema
from robotrl.files.text import shipped_folder
from robotrl.gait.family import GaitFamily, Unwalkable
from robotrl.setup import init

_known = {}  # for each robot, and each twin of it, what has been worked out
_owners = WeakKeyDictionary()


def _memory_of(owner, *traits):
    if owner not in _owners:
        _owners[owner] = _known.setdefault(repr((owner.body.mechanics, traits)), {})
    return _owners[owner]


def _once_if_shipped(function):
    once, shipped = cache(function), (shipped_folder("calibrations"), shipped_folder("sims"))

    def called(path, *others, **keywords):
        return (once if path.parent in shipped else function)(path, *others, **keywords)

    return called


def remember(patch):
    """Reads each shipped file once, and has like robots share their cycles."""
    work_out = GaitFamily.cycle

    def cycle(family, gait, forward=1.0, turn=0.0):
        whole = repr((dict(gait), vars(gait)))  # not its own equality, which is under test too
        cycles, key = _memory_of(family), (family.playback, whole, forward, turn)
        if key not in cycles:
            try:
                cycles[key] = work_out(family, gait, forward, turn)
            except Unwalkable as error:
                cycles[key] = str(error)
        if isinstance(cycles[key], str):
            raise Unwalkable(cycles[key])
        return cycles[key]

    patch.setattr(schema, "load", _once_if_shipped(schema.load))
    patch.setattr(init, "copy_of", _once_if_shipped(init.copy_of))
    patch.setattr(GaitFamily, "cycle", cycle)
