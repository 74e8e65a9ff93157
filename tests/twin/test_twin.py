import numpy as np
import pytest

import robotrl
from robotrl.bench.operator import Operator
from robotrl.bench.results import walk_summary
from robotrl.body.description import load_body
from robotrl.runs import walk as measuring
from robotrl.runs.options import describe_bench
from robotrl.twin.simulation import Twin
from robotrl.twin.world import load_world
from tests.support import BRISK, needs_pybullet, space_of, table_text

START = space_of("quad12").start
FAST = START | BRISK


def trials(gaits, **bench):
    with robotrl.connect(**bench) as connection:
        return [connection.trial(gait) for gait in gaits]


def speeds(gaits, **bench):
    return [trial.speed_m_s for trial in trials(gaits, **bench)]


def test_the_seed_fixes_every_walk_whatever_came_before():
    after_start, after_fast = (speeds([gait, START], seed=3, walk_s=1)[1] for gait in (START, FAST))
    assert after_start == after_fast != speeds([START, START], seed=4, walk_s=1)[1]


def test_worlds_differ_in_noise():
    ideal, lab, worn = (
        speeds([FAST] * 5, world=world, walk_s=1) for world in ("ideal", "lab", "worn")
    )
    assert len(set(ideal)) == 1
    assert 0.005 < np.std(lab) / np.mean(lab) < 0.08
    assert np.std(worn) > np.std(lab)


def test_tired_servos_slow_a_hurried_gait():
    tired = load_world("ideal").model_copy(
        update={"servo_speed_scale": 0.7, "servo_torque_scale": 0.7}
    )
    hurried = [FAST]
    assert speeds(hurried, world=tired)[0] < 0.95 * speeds(hurried, world="ideal")[0]


def test_a_fast_gait_keeps_its_speed_when_the_physics_step_is_quartered():
    ideal = load_world("ideal")
    fine = ideal.model_copy(update={"physics_step_s": ideal.physics_step_s / 4})
    assert speeds([FAST], world=fine) == pytest.approx(speeds([FAST], world=ideal), rel=0.1)


def test_circling_scores_less_than_walking_straight():
    straight, circling = trials([FAST, FAST | {"skew": 0.15}], world="ideal", walk_s=6)
    assert circling.heading_drift_rad > 1
    assert circling.speed_m_s < 0.8 * straight.speed_m_s


def test_lunging_on_the_spot_scores_nothing(tmp_path):
    space = space_of("quad12")
    cycle = space.family.cycle(START)
    lean_m = 0.02 * np.sin(np.arange(48) / 48 * 2 * np.pi + 1)
    feet = space.family.kinematics.standing_feet + lean_m[:, None, None] * [1, 0, 0]
    lunge = type(cycle)(space.family.kinematics.solve(feet)[0], 1.3)
    (tmp_path / "lunge.csv").write_text(table_text(space, lunge))
    run = measuring.walk(describe_bench(world="ideal"), str(tmp_path / "lunge.csv"), 1, Operator())
    assert abs(run.trials[0].speed_m_s) < 0.002


@pytest.mark.parametrize(("name", "low", "high"), [("walk", 0.07, 0.16), ("trot", 0.15, 0.3)])
def test_bittles_factory_gaits_go_straight_ahead(shared_data, name, low, high):
    table = str(shared_data / f"petoi-gaits/{name}.csv")
    facts = walk_summary(measuring.walk(describe_bench("bittle"), table, 2, Operator()))
    assert low < facts["speed_m_s"] < high
    assert facts["heading_drift_deg"] < 15
    assert facts["falls"] == 0


@needs_pybullet
def test_every_link_has_its_friction_and_inertia():
    """A call to changeDynamics that sets damping applies to the base, whatever link it names."""
    from robotrl.twin.engines.bullet_client import pybullet

    twin = Twin(load_body("quad12"), load_world("ideal"), 0, engine="pybullet")
    robot, client = twin.engine.robot, twin.engine.client
    links = [pybullet.getDynamicsInfo(robot, link, client) for link in range(-1, 12)]
    twin.close()
    assert all(link[1] == 1 and min(link[2]) > 0 for link in links)
