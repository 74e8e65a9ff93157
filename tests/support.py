"""A scripted operator, short runs on the twin, and a hand that holds or kicks its robot."""

import os
from collections import deque
from functools import cache
from importlib.util import find_spec

import pytest

from robotrl.bench.operator import Operator, Order
from robotrl.body.description import load_body
from robotrl.files.text import shipped_folder
from robotrl.gait.family import GaitFamily
from robotrl.gait.space import SearchSpace
from robotrl.runs.options import describe_bench
from robotrl.tuning import command as tuning
from robotrl.tuning.options import TuneOptions
from robotrl.twin.engines import ENGINES

SHIPPED = sorted(path.stem for path in shipped_folder("calibrations").glob("*.yaml"))
# Makes quad12's start about as quick as its servos can sustain, with reach left to turn with.
BRISK = {"period_s": 0.65, "stride_m": 0.046}
needs_pybullet = pytest.mark.skipif(
    not find_spec("pybullet") and os.environ.get("ROBOTRL_REQUIRE_TOOLCHAIN") != "1",
    reason="needs PyBullet: pip install '.[pybullet]'",
)
both_engines = pytest.mark.parametrize(
    "engine", [pytest.param(name, marks=[needs_pybullet] * (name != "mujoco")) for name in ENGINES]
)


@cache
def space_of(robot):
    return SearchSpace(GaitFamily(load_body(robot)))


class Script(Operator):
    """`orders` maps a count of trials to what the operator does once that many are done."""

    def __init__(self, answers=(), orders=None):
        self.answers, self.orders = deque(answers), dict(orders or {})
        self.said, self.asked, self.requests = [], [], []

    def attending(self, run):
        self.run = run
        return super().attending(run)

    def say(self, text):
        self.said.append(text)

    def ask(self, question):
        self.asked.append(question)
        return self.answers.popleft()

    def order(self, request):
        self.requests.append(request)
        order = self.orders.pop(len(self.run.trials), Order.GO)
        if isinstance(order, BaseException):
            raise order
        return order


def short_run(
    operator=None, folder=None, *, trials=4, method="pooled", pairs=2, yes=False, **bench
):
    wishes = TuneOptions(method=method, trials=trials, check_pairs=pairs)
    setup = describe_bench(**{"walk_s": 1, "yes": yes} | bench)
    return tuning.tune(setup, wishes, folder, operator or Operator())


def hold(twin, height_m=0.3, roll_rad=0.0):
    """Keeps the torso still in the air, as a hand or a stand would, until the next `place`."""
    engine = twin.engine
    engine.reset(twin.true_angles_rad, (0, 0, height_m), (roll_rad, 0, 0), 1.0)
    engine.set_gravity((0, 0, -9.81))
    if twin.engine_name == "pybullet":
        from robotrl.twin.engines.bullet_client import pybullet

        pybullet.changeDynamics(engine.robot, -1, mass=0, physicsClientId=engine.client)
        return

    def let_go(*placing):
        del engine.reset
        engine.model.dof_armature[:6] = 0
        engine.reset(*placing)

    engine.model.dof_armature[:6], engine.reset = 1e9, let_go


def kick(twin, velocity_m_s=(0, -0.8, 0.5), roll_rad_s=8.0):
    """By default, hard enough to roll the robot onto its right side."""
    engine, spin = twin.engine, (roll_rad_s, 0, 0)
    if twin.engine_name == "pybullet":
        from robotrl.twin.engines.bullet_client import pybullet

        pybullet.resetBaseVelocity(engine.robot, velocity_m_s, spin, engine.client)
    else:
        engine.data.qvel[:6] = [*velocity_m_s, *spin]


def table_text(space, cycle, delimiter=",", unit="deg"):
    factor = {"deg": 57.29577951308232, "rad": 1}[unit]
    rows = [["time_s", *(f"{name}_{unit}" for name in space.family.body.joint_names)]]
    for frame, pose in enumerate(cycle.angles_rad):
        time_s = frame * cycle.period_s / len(cycle.angles_rad)
        rows.append([f"{value:.6f}" for value in (time_s, *(pose * factor))])
    return "".join(delimiter.join(row) + "\n" for row in rows)
