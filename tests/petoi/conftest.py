from functools import cache

import pytest

from robotrl.body.description import load_body
from robotrl.gait.family import GaitFamily
from robotrl.gait.space import SearchSpace
from tests.petoi.wire import BIBOARD, NYBOARD, Wire


@pytest.fixture(scope="session")
def space_of():
    return cache(lambda robot: SearchSpace(GaitFamily(load_body(robot))))


@pytest.fixture
def make_wire():
    wires = []

    def make(robot):
        wires.append(Wire(robot))
        return wires[-1]

    yield make
    for wire in wires:
        wire.twin.close()


@pytest.fixture(params=[BIBOARD, NYBOARD])
def wire(request, make_wire):
    return make_wire(request.param)


@pytest.fixture
def biboard(make_wire):
    return make_wire(BIBOARD)


@pytest.fixture
def nyboard(make_wire):
    return make_wire(NYBOARD)


@pytest.fixture
def cycle(space_of):
    space = space_of(BIBOARD)
    return space.family.cycle(space.start | {"period_s": 0.504})  # whole passes on both boards
