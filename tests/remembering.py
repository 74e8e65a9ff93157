"""Spares each test the work that an earlier one did on the same file, robot and gait.

Most tests tune the same robot from the same seed, so they ask the same again and again. Each
function here depends on nothing but what is in its key.
"""

import shutil
from functools import cache

from robotrl.files import cache as files_cache
from robotrl.files import schema
from robotrl.files.text import shipped_folder
from robotrl.setup import init
from robotrl.twin import population
from robotrl.twin.engines import quickest_engine


def _once_if_shipped(function):
    once, shipped = cache(function), (shipped_folder("calibrations"), shipped_folder("sims"))

    def called(path, *others, **keywords):
        return (once if path.parent in shipped else function)(path, *others, **keywords)

    return called


def _share_starts(patch, folder):
    """Each worker has its own cache, since that also holds a robot's warmth."""
    load, keep = files_cache.load, files_cache.keep

    def loaded(path, model):
        if (folder / path.name).exists() and not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(folder / path.name, path)
        return load(path, model)

    def kept(path, content):
        keep(path, content)
        if path.name.startswith("start-"):
            keep(folder / path.name, content)

    patch.setattr(files_cache, "load", loaded)
    patch.setattr(files_cache, "keep", kept)


def remember(patch, shared_folder):
    """Reads each shipped file once, chooses each start once, and forgets no twin's walks."""
    _share_starts(patch, shared_folder)
    populations, new = {}, population.Population

    def kept(body, *engine):
        if engine:  # a module that is first imported during a test gets this in place of the class
            return new(body, *engine)
        key = repr(body.mechanics), quickest_engine()
        if key not in populations:
            populations[key] = new(body)
        return populations[key]

    patch.setattr(schema, "load", _once_if_shipped(schema.load))
    patch.setattr(init, "copy_of", _once_if_shipped(init.copy_of))
    patch.setattr(population, "Population", kept)
