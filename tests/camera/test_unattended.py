"""The twin, seen only through rendered frames."""

from contextlib import closing, contextmanager

import pytest

import robotrl
from benchmarks.camera_unattended import refereed
from benchmarks.camera_walks import Puppet, Script, gait_family
from robotrl.bench.measure.sensor import SensorContext
from robotrl.bench.operator import Operator
from robotrl.errors import InputError, NeedsHands, VoidTrial
from robotrl.hal.guard import Guard
from robotrl.runs.camera import mount, watch_arena
from robotrl.twin.robot import TwinRobot
from robotrl.twin.simulation import Twin
from robotrl.twin.world import load_world
from tests.support import needs_pybullet


@contextmanager
def set_down_at(*start):
    """From the start: x_m, y_m and heading_rad."""
    family = gait_family()
    robot = TwinRobot(Twin(family.body, load_world("worn"), seed=3))
    rig = mount(SensorContext(family, robot, Operator(), seed=3, twin_m=robot.walked_m))
    robot.start_line = start
    robot.stand(family.body.stand_rad)
    robot.start_line = (0.0, 0.0, 0.0)
    with closing(Guard(robot, family.body)) as guard:

        def go_home():
            with guard.powered():
                rig.homing(guard)

        yield robot, go_home


@needs_pybullet
def test_three_trials_need_no_help():
    """On PyBullet, since the other tests here see MuJoCo."""
    watched = robotrl.connect(measure="camera", walk_s=1, engine="pybullet")
    with refereed("quad12") as truth, watched as bench:
        gait = {p.name: p.start for p in bench.parameters}
        trials = [bench.trial(gait | {"skew": skew}) for skew in (0, 0.1, -0.1)]
    with robotrl.connect(walk_s=1, engine="pybullet") as bench:
        tracked = bench.trial(gait)
    assert [(trial.number, trial.outcome) for trial in trials] == [(n, "walked") for n in (1, 2, 3)]
    assert trials[0].speed_m_s == pytest.approx(tracked.speed_m_s, rel=0.1)
    assert trials[1].heading_drift_rad > trials[2].heading_drift_rad
    assert truth.carried == 0
    assert truth.least_clearance_m > 0


def test_it_finds_its_way_home_from_the_edge():
    with set_down_at(0.3, 0.3, 1.4) as (robot, go_home), refereed("quad12") as truth:
        go_home()
        assert robot.twin.position_m[:2] == pytest.approx((0, 0), abs=0.125)
        assert abs(robot.twin.heading_rad) < 0.2
    assert truth.carried == 0
    assert truth.least_clearance_m > 0


def test_outside_the_arena_it_asks_to_be_carried():
    with set_down_at(-0.42, 0, 0) as (robot, go_home):
        with pytest.raises(NeedsHands, match="outside the arena"):
            go_home()
        go_home()
        assert robot.twin.position_m[:2] == pytest.approx((0, 0), abs=0.02)


def homing_of(puppet):
    guard = Guard(puppet, puppet.body)
    homing = watch_arena(puppet.source, puppet.setup, gait_family(), puppet).homing
    return lambda: homing(guard)


def test_a_snagged_robot_gives_up():
    puppet = Puppet(Script(start=(0.9, 0, 0)))  # it only glides when its script is played
    with pytest.raises(NeedsHands, match="no nearer"):
        homing_of(puppet)()
    assert puppet.time_s < 12


def test_homing_stops_when_the_marker_is_lost_and_powers_no_unseen_robot():
    class Covered(Puppet):
        def marker(self):
            self._hidden = self.time_s > 2
            return super().marker()

    puppet = Covered(Script(start=(0.9, 0, 0)))
    go_home = homing_of(puppet)
    with pytest.raises(VoidTrial, match="marker was lost"):
        go_home()
    stopped_s = puppet.time_s
    assert stopped_s < 2.4
    with pytest.raises(NeedsHands, match="not seen"):
        go_home()
    assert puppet.time_s == stopped_s


@pytest.mark.parametrize(
    ("simulated", "source", "cause"),
    [
        (True, None, "served on a port"),
        (False, None, "needs --camera FILE"),
        (False, "twin", "cannot watch a real robot"),
        (False, "walk.mp4", "cannot watch a real robot"),
    ],
)
def test_a_robot_on_a_port_needs_a_live_camera(tmp_path, simulated, source, cause):
    puppet, file = Puppet(Script()), tmp_path / "camera.yaml"
    puppet.simulated = simulated
    file.write_text(puppet.setup.model_copy(update={"source": source}).model_dump_json())
    with pytest.raises(InputError, match=cause):
        mount(SensorContext(gait_family(), puppet, Operator(), camera_file=source and file))
