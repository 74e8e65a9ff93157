"""A real robot's servos are as warm at a command's start as the last one left them."""

import math
import time

import numpy as np
import pytest

from robotrl.bench import heat_memory
from robotrl.bench.heat_memory import HeatMemory
from robotrl.body.motor import THERMAL_S
from robotrl.driving.command import open_drive
from robotrl.driving.control.driver import Held
from robotrl.gait.file import gait_text
from robotrl.gait.gait_set import Command
from robotrl.gait.named import NamedGait
from robotrl.hal.bridge.driver import BridgeRobot
from robotrl.runs.bench import open_guard
from robotrl.runs.options import describe_bench
from robotrl.runs.walk import walk
from robotrl.twin.forecast import Forecast
from tests.bench.test_real_robot import Measurer, Mishap, real, rig  # noqa: F401
from tests.drive.conftest import cautious_set
from tests.support import space_of


@pytest.fixture
def setup(real, tmp_path, monkeypatch):  # noqa: F811
    monkeypatch.setattr("robotrl.files.cache.user_cache_path", lambda *_, **__: tmp_path / "cache")
    return describe_bench(real["robot"], port=real["port"], runway_m=1.5, walk_s=1)


def drive(setup, heat, seconds):
    """Returns the state at the first step, and the count at the last."""
    with open_drive(setup, cautious_set("quad12").no_cooler_than(lambda _: heat), Measurer()) as it:
        for _ in range(2):
            it.drive.step(Command(0.05, 0))
        first = it.drive.heat.heat, it.drive.held
        it.follow(it.drive.hold(Command(0.05, 0), seconds))
    return first, it.drive.heat.heat


def test_a_drive_takes_up_the_count_and_only_time_cools_it(setup, monkeypatch):
    (cold, _), left = drive(setup, 100, 1.1)
    assert cold < 0.05 and left > 0.85
    stopped_s = time.time()
    monkeypatch.setattr(heat_memory.time, "time", lambda: stopped_s)
    (warm, held), left = drive(setup, 0, 0)
    assert warm > 0.85 and held is Held.HEAT
    monkeypatch.setattr(heat_memory.time, "time", lambda: stopped_s + THERMAL_S)
    (cooled, held), _ = drive(setup, 0, 0)
    assert cooled == pytest.approx(left / math.e, abs=0.01) and held is None


def test_a_drive_that_is_killed_has_left_its_count(setup, monkeypatch):
    monkeypatch.setattr(heat_memory, "_KEPT_EVERY_S", 0.01)
    with open_guard(setup, print) as (guard, _), HeatMemory(guard).following(lambda: 0.9):
        for _ in range(1000):
            if left := HeatMemory(guard).recall():
                break
            time.sleep(0.01)
    assert left > 0.8


def test_a_twin_and_another_robot_begin_cold(setup):
    with open_guard(setup, print) as (guard, _):
        HeatMemory(guard).keep(0.9)
        guard.robot.simulated = True
        assert HeatMemory(guard).recall() == 0
        guard.robot.simulated, guard.body = False, guard.body.model_copy(update={"name": "other"})
        assert HeatMemory(guard).recall() == 0


def test_a_hot_walk_waits_even_if_the_last_was_cut_off(setup, tmp_path, monkeypatch):
    (file := tmp_path / "hot.yaml").write_text(
        gait_text(NamedGait("", space_of("quad12").family.start), "quad12", "")
    )
    monkeypatch.setattr(Forecast, "most_heats", lambda *_: np.full(12, 35.0))
    first, second = Mishap(KeyboardInterrupt(), True), Measurer(orders={0: KeyboardInterrupt()})
    with pytest.raises(KeyboardInterrupt):
        walk(setup, str(file), 1, first)
    waits_s = []
    monkeypatch.setattr(BridgeRobot, "wait", lambda _, seconds: waits_s.append(seconds))
    with pytest.raises(KeyboardInterrupt):
        walk(setup, str(file), 1, second)
    assert not any("to cool" in line for line in first.said)
    assert any("to cool" in line for line in second.said) and max(waits_s) > 30
