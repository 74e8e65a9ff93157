"""The starting gaits, which are chosen in the twins."""

from functools import cache

import pytest

import robotrl
from robotrl.bench.objectives import OBJECTIVES
from robotrl.body.description import load_body
from robotrl.body.servo import Servo
from robotrl.errors import InputError
from robotrl.gait.family import GaitFamily
from robotrl.gait.parameters import with_bounds
from robotrl.runs.gaits import GaitSource
from robotrl.setup.first_walk import choose_stance
from robotrl.setup.ruler import LAYOUTS, Measurements, stances
from robotrl.tuning.bounds import search_space
from robotrl.twin import start as starts
from robotrl.twin.engines import NoEngine
from robotrl.twin.forecast import Forecast
from robotrl.twin.population import TwinSpec, population_of
from robotrl.twin.randomise import servo_scales
from robotrl.twin.start import cautious_start
from robotrl.twin.world import load_world
from tests.support import SHIPPED, space_of

_STRENGTHS = ("servo_torque_scale", "servo_speed_scale")
_EVERY_TIME = ("quad12", "spotmicro", "hexapod", "bittle", "bittle-nyboard", "spider12")
_SMALL = {"length_m": 0.14, "width_m": 0.07, "hip_m": 0.02, "thigh_m": 0.05, "shank_m": 0.07}
_SPOT = {"length_m": 0.186, "width_m": 0.078, "hip_m": 0.055, "thigh_m": 0.107, "shank_m": 0.14}


@cache
def body_of(name):
    if name in SHIPPED:
        return load_body(name)
    layout, sizes, mass_kg, servo = name, _SMALL, 0.4, "mg90s"
    if name == "spot":
        layout, sizes, mass_kg, servo = "dog12", _SPOT, 1.8, "hv5523mg"
    sizes = Measurements(
        LAYOUTS[layout], **sizes, mass_kg=mass_kg, servo=Servo.model_validate(servo)
    )
    return choose_stance(stances(name, sizes)).body


def walks(family, gait, twins):
    cycle = family.cycle(family.as_played(gait))
    return population_of(family.body).walk(twins, [cycle] * len(twins), 5)


@pytest.mark.parametrize(
    "robot",
    [
        pytest.param(name, marks=[pytest.mark.slow] * (name not in _EVERY_TIME))
        for name in (*SHIPPED, *LAYOUTS, "spot")
    ],
)
def test_every_robot_starts_in_worn_cool_and_at_about_the_formulas_speed(robot):
    family = GaitFamily(body_of(robot))
    start = GaitSource("start").load(family)
    nominal_m_s = family.nominal_speed_m_s(family.start)
    twins = [TwinSpec(load_world("worn"), n) for n in range(4)]
    chosen = walks(family, start.parameters, twins)
    assert all(not walk.fell and walk.forward_m_s > 0.3 * nominal_m_s for walk in chosen)
    if family.nominal_speed_m_s(start.parameters) <= 0.9 * nominal_m_s:  # slower feet must pay
        formula = walks(family, family.start, twins)
        assert sum(w.forward_m_s for w in chosen) > sum(w.forward_m_s for w in formula)
    assert all(each.low <= start.parameters[each.name] <= each.high for each in family.parameters)
    assert Forecast(family).stays_cool(start.cycle(family), {})


@pytest.mark.parametrize("robot", ["quad12", "spotmicro"])
@pytest.mark.slow
def test_each_start_goes_its_own_way_on_the_softest_and_the_stiffest_servos(robot):
    family, ideal = space_of(robot).family, load_world("ideal")
    twins = [
        TwinSpec(ideal.model_copy(update=servo_scales(family.body, place)), 1)
        for place in (lambda key: key not in _STRENGTHS, lambda key: key in _STRENGTHS)
    ]
    forwards, backwards, left = (
        walks(family, search_space(family, (), OBJECTIVES[goal]).start, twins)
        for goal in ("speed", "backward", "left")
    )
    nominal_m_s = family.nominal_speed_m_s(family.start)
    assert not any(walk.fell for walk in (*forwards, *backwards, *left))
    assert all(walk.forward_m_s > 0.15 * nominal_m_s for walk in forwards)
    assert all(walk.forward_m_s < -0.25 * nominal_m_s for walk in backwards)
    assert all(walk.turn_rad_s > 0.05 for walk in left)


def test_a_sound_formula_is_left_alone_and_a_rocking_one_is_mended():
    sound, rocking = space_of("hexapod").family, space_of("quad12").family
    assert cautious_start(sound).gait == sound.start
    assert cautious_start(rocking).gait != rocking.start


@pytest.mark.parametrize(
    "robot", ["quad12", pytest.param("quad12-dynamixel", marks=pytest.mark.slow)]
)
def test_the_start_lurches_on_no_worn_robot_of_many(robot):
    family = space_of(robot).family
    twins = [TwinSpec(load_world("worn"), seed) for seed in (1302, *range(1401, 1449))]
    chosen = walks(family, cautious_start(family).gait, twins)
    assert max(walk.max_tilt_rad for walk in chosen) < 0.33


def test_every_meaning_of_start_is_the_same_gait():
    start = cautious_start(space_of("quad12").family).gait
    with robotrl.connect() as bench:
        assert {each.name: each.start for each in bench.parameters} == start
    assert robotrl.tune(trials=1, check_pairs=0, walk_s=1).trials[0].gait == start
    assert GaitSource("start").read(space_of("quad12").family).parameters == start


def test_a_start_is_mended_within_the_users_bounds():
    family = space_of("quad12").family
    start = cautious_start(family, {"duty": (0.6, 0.6)}).gait
    assert start["duty"] == 0.6
    assert start != cautious_start(family).gait | {"duty": 0.6}


def test_another_process_need_not_search_again(monkeypatch):
    family = space_of("quad12").family
    start = cautious_start(family)
    monkeypatch.setattr(starts, "_known", {})
    monkeypatch.delattr(starts, "_Search")
    assert cautious_start(family) == start


def test_with_no_engine_the_formula_stands(monkeypatch):
    def missing(_body):
        raise NoEngine("There is none.")

    monkeypatch.setattr("robotrl.twin.forecast.population_of", missing)
    family = space_of("quad12").family
    assert cautious_start(family).required() == family.start


def test_with_no_start_the_cause_is_named_before_anything_moves(tmp_path):
    toppling = dict(space_of("quad12").family.level_start)  # in a spin
    del toppling["skew"], toppling["rear_phase"]
    with pytest.raises(InputError, match=r"No starting gait.*falls in.*balance.*--param"):
        robotrl.tune(objective="left", params=toppling, out=tmp_path / "run")
    assert not list(tmp_path.iterdir())


def test_servos_that_give_way_are_named_as_the_cause():
    body = load_body("spotmicro")
    family = GaitFamily(body.model_copy(update={"servo": Servo.model_validate("mg996r")}))
    sitting = family.level_start | {"rear_offset_m": 0.02, "front_offset_m": 0.02}
    fixed = {name: (value, value) for name, value in sitting.items()}
    with pytest.raises(InputError, match=r"No starting gait.*servos give way.*_knee"):
        starts._remembered(family, with_bounds(family.parameters, fixed)).required()
