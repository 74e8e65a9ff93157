import pytest

from tests.petoi.wire import BIBOARD, NYBOARD, Wire
from tests.support import space_of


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
def cycle():
    space = space_of(BIBOARD)
    return space.family.cycle(space.start | {"period_s": 0.504})  # whole passes on both boards
