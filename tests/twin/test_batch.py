"""The simplified physics, against the engine."""

from contextlib import closing

import numpy as np
import pytest
from pytest import approx

from robotrl.gait.cycle import Cycle
from robotrl.gait.family import GaitFamily
from robotrl.twin.population import Population, plausible_twins
from tests.linkage.robots import BARS, linked
from tests.support import space_of

QUAD = space_of("quad12").family.body


def without_rear_hips(body):
    def two_jointed(leg):
        hip, thigh, knee = leg.joints
        origin_m = tuple(np.add(hip.origin_m, thigh.origin_m).tolist())
        return leg.model_copy(
            update={"joints": (thigh.model_copy(update={"origin_m": origin_m}), knee)}
        )

    legs = [two_jointed(leg) if leg.joints[0].origin_m[0] < 0 else leg for leg in body.legs]
    return type(body).model_validate(body.model_copy(update={"legs": tuple(legs)}).plain())


BODIES = {
    "bittle": space_of("bittle").family.body,
    "hexapod": space_of("hexapod").family.body,
    "four-bar": linked(four_bar=BARS),
    "unlike legs": without_rear_hips(QUAD),
}


def brisk(family, **changes):
    """Quick, high steps. Feet that drag are what the simplified physics gets least right."""
    start = family.start
    return family.cycle(
        start.timed(0.6) | {"duty": 0.55, "stride_m": 0.7 * start.stride_m} | changes
    )


@pytest.mark.parametrize("name", BODIES)
def test_it_walks_much_as_the_engine_does(name):
    family = GaitFamily(BODIES[name])
    twins, cycle = plausible_twins(family.body, 6, seed=0), brisk(family)
    with closing(Population(family.body, "mujoco")) as population:
        [rough], true = (
            population.walk_roughly([twins], [cycle], 1),
            population.walk(twins, [cycle] * len(twins), 1),
        )
    for reading, share in (
        (lambda walk: walk.speed_m_s, 0.15),
        (lambda walk: walk.heats.max(), 0.2),
        (lambda walk: walk.power_w, 0.05),
        (lambda walk: walk.ground_clearance_m, 0.1),
    ):
        assert np.mean([*map(reading, rough)]) == approx(np.mean([*map(reading, true)]), rel=share)


def test_a_robot_that_topples_leaves_the_others_in_its_batch_alone():
    cycle, [sound] = brisk(GaitFamily(QUAD)), plausible_twins(QUAD, 1, seed=0)
    toppling = sound._replace(world=sound.world.model_copy(update={"balance_left_m": 0.2}))
    slow = Cycle(cycle.angles_rad, 3.0)
    with closing(Population(QUAD, "mujoco")) as population:
        [[alone]] = population.walk_roughly([[sound]], [cycle], 0.5)
        [fallen, beside], _ = population.walk_roughly([[toppling, sound]], [cycle, slow], 0.5)
    assert fallen.fell and not beside.fell
    assert beside.speed_m_s == approx(alone.speed_m_s, rel=0.01)


def test_a_slope_slows_it():
    cycle, [level] = brisk(GaitFamily(QUAD)), plausible_twins(QUAD, 1, seed=0)
    uphill = level._replace(world=level.world.model_copy(update={"slope_deg": 8}))
    with closing(Population(QUAD, "mujoco")) as population:
        [[flat, rising]] = population.walk_roughly([[level, uphill]], [cycle], 0.5)
    assert rising.speed_m_s < 0.8 * flat.speed_m_s
