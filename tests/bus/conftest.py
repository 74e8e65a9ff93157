from contextlib import ExitStack, closing

import pytest

from robotrl.body.description import load_body
from robotrl.hal.bus import bus
from robotrl.hal.drivers import open_robot
from robotrl.hal.guard import Guard
from robotrl.twin.serve import make_device, serve_in_background
from robotrl.twin.simulation import Twin
from robotrl.twin.world import load_world
from tests.bridge.bench import WatchedRig
from tests.bus.bench import Adapter


@pytest.fixture(params=["feetech", "dynamixel"])
def driver(request):
    return request.param


@pytest.fixture
def body(driver):
    return load_body(f"quad12-{driver}")


@pytest.fixture
def serve(tmp_path):
    """Serves a body's twin, and returns its adapter."""
    with ExitStack() as stack:

        def start(body, fast=True, kind=Twin, **flaws):
            world = load_world("ideal").model_copy(update=flaws)
            twin = stack.enter_context(closing(kind(body, world, seed=0)))
            adapter = Adapter(make_device(WatchedRig(twin), fast))
            adapter.port = stack.enter_context(serve_in_background(adapter, tmp_path / "link"))
            return adapter

        yield start


@pytest.fixture
def adapter(serve, body):
    return serve(body)


@pytest.fixture
def guard(adapter, body):
    with closing(Guard(open_robot(body, adapter.port), body)) as guard:
        yield guard


@pytest.fixture
def impatient(monkeypatch):
    """Shortens the wait for servos that the test has silenced."""
    monkeypatch.setattr(bus, "_TIMEOUT_S", 0.1)
