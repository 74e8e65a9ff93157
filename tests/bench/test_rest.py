"""How long the servos rest between walks, as a served twin counts it in its own ticks."""

from contextlib import ExitStack, closing
from itertools import groupby

import numpy as np
import pytest

import robotrl
from robotrl.bench.measure.sensor import Measurement, MountedSensor, SpeedSensor
from robotrl.body.description import load_body
from robotrl.hal.streaming import TICK_S
from robotrl.runs.bench import SENSORS, Sensor
from robotrl.twin.rig import Rig
from robotrl.twin.serve import make_device, serve_in_background
from robotrl.twin.simulation import Twin
from robotrl.twin.world import load_world


class RecordingRig(Rig):
    def __init__(self, twin):
        super().__init__(twin)
        self.limp, self.at_tick = [], lambda: None

    def step(self, targets_rad):
        self.limp.append(bool(np.isnan(targets_rad).all()))
        self.at_tick()
        super().step(targets_rad)

    def rests_s(self):
        """After each walk but the last."""
        spells = [len(list(ticks)) for limp, ticks in groupby(self.limp) if limp]
        return [ticks * TICK_S for ticks in spells[self.limp[0] :][: self.walk_count - 1]]


class AnySpeed(SpeedSensor):
    """Speeds do not matter here, and this asks nobody for one."""

    def start(self, standing):
        pass

    def observe(self, progress, walk):
        pass

    def finish(self):
        return Measurement(0.05)


def mount(context):
    return MountedSensor(AnySpeed())


def mount_as_real_and_homing(context):
    """No camera can see a served twin, but its rig puts it back on the start line."""
    context.robot.simulated = False
    return MountedSensor(AnySpeed(), homing=lambda guard: None)


@pytest.fixture
def serve(tmp_path, monkeypatch):
    """Gives a twin's electronics, and the keywords that drive it."""
    with ExitStack() as stack:

        def start(robot, mount=mount):
            monkeypatch.setitem(SENSORS, "any", Sensor(f"{__name__}:{mount.__name__}"))
            twin = stack.enter_context(closing(Twin(load_body(robot), load_world("ideal"), 0)))
            device = make_device(RecordingRig(twin), fast=True)
            port = stack.enter_context(serve_in_background(device, tmp_path / "link"))
            bench = {"port": port, "measure": "any", "runway_m": 1.5, "walk_s": 1, "yes": True}
            return device, {"robot": robot, **bench}

        yield start


def walk(times, keywords):
    with robotrl.connect(**keywords) as bench:
        return [bench.trial({p.name: p.start for p in bench.parameters}) for _ in range(times)]


def test_servos_are_limp_for_2_s_between_walks(serve):
    device, keywords = serve("quad12")
    walk(2, keywords)
    (rest_s,) = device.rig.rests_s()
    assert 2 <= rest_s < 4


def test_a_robot_that_walks_itself_home_rests_20_s_after_ten_walks(serve):
    device, keywords = serve("quad12", mount_as_real_and_homing)
    walk(11, keywords)
    *short_s, long_s = device.rig.rests_s()
    assert len(short_s) == 9
    assert all(2 <= rest_s < 4 for rest_s in short_s)
    assert 20 <= long_s < 24


def test_a_walk_that_overheats_is_void_and_is_walked_again_once_cool(serve):
    chain, keywords = serve("quad12-feetech")
    rig, servo, driven_c = chain.rig, chain.servos[1], []

    def heat_up_in_the_first_walk():
        if rig.limp[-1]:
            # A fan, so that the wait is some 10 s rather than 90.
            servo.temperature_c -= TICK_S * (servo.temperature_c > 45)
            return
        driven_c.append((rig.walk_count, servo.temperature_c))
        if len(driven_c) == 150:
            servo.temperature_c = 63

    rig.at_tick = heat_up_in_the_first_walk
    void, again, *_ = robotrl.tune(trials=1, check_pairs=0, **keywords).trials
    assert (void.outcome, again.outcome) == ("void", "walked")
    assert "63 C" in void.reason
    assert void.stride_time_s > 0
    assert (again.phase, again.gait) == (void.phase, void.gait)
    assert rig.rests_s()[0] > 8
    assert next(heat_c for walk, heat_c in driven_c if walk == 1) <= 50.5
