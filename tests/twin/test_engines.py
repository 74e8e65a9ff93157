"""Each engine as the other's witness, and choosing between them."""

import json
from contextlib import closing

import numpy as np
import pytest
from pytest import approx

import robotrl
from robotrl.bench.operator import Operator
from robotrl.body.description import load_body
from robotrl.driving.getup.twins import fallen_twins
from robotrl.errors import InputError
from robotrl.gait.cycle import Cycle
from robotrl.gait.named import NamedGait
from robotrl.gait.table import read_table
from robotrl.hal.streaming import TICK_S
from robotrl.runs.bench import open_bench
from robotrl.runs.options import describe_bench
from robotrl.runs.resume import resume
from robotrl.twin.engines import ENGINES
from robotrl.twin.falls import tumble
from robotrl.twin.simulation import Twin
from robotrl.twin.world import load_world
from tests.support import BRISK, Script, both_engines, needs_pybullet, short_run, space_of


@pytest.mark.parametrize(
    ("robot", "changes"),
    [
        ("quad12", BRISK),
        ("bittle", {"rear_phase": 0.25, "duty": 0.78}),
        ("hexapod", {"period_s": 0.85, "skew": 0.1}),
        ("quad12-feetech", {"stride_m": 0.05}),
    ],
)
@needs_pybullet
def test_the_engines_agree_on_a_gait(robot, changes):
    def walked(engine):
        setup = describe_bench(robot, "ideal", walk_s=1.5, engine=engine)
        with open_bench(setup, Operator()) as bench:
            trial, _ = bench.attempt(
                bench.plan_walk(NamedGait("", space_of(robot).start | changes), 0)
            )
        return trial.speed_m_s, trial.power_w

    first, second = map(walked, ENGINES)
    assert first != second and first == approx(second, rel=0.12) and first[0] > 0.02


@both_engines
def test_a_kneeling_robot_rests_on_its_thighs_and_shanks(engine):
    body = load_body("quad12")
    pose = np.radians([0, 0, -120] * 4)
    with closing(Twin(body, load_world("ideal"), 0, engine=engine)) as twin:
        twin.place(pose)
        for _ in range(25):
            twin.step(pose)
        knees, feet = twin.kinematics.knees(twin.angles_rad), twin.kinematics.feet(twin.angles_rad)
    assert knees[:, 2].max() < feet[:, 2].min() - 0.02
    assert 0 < twin.position_m[2] + knees[:, 2].mean() < body.legs[0].foot_radius_m


@both_engines
def test_petois_walk_covers_what_was_taped_on_a_real_bittle(shared_data, engine):
    body = load_body("bittle")
    table = read_table(shared_data / "petoi-gaits/walk.csv", body).as_cycle(body)
    cycle, rolls_deg = Cycle(table.angles_rad, 1.25), []
    loaded = load_world("ideal").model_copy(update={"mass_scale": 0.422 / body.mass_kg})
    with closing(Twin(body, loaded, 0, engine=engine)) as twin:
        twin.place(cycle.at(0))
        for tick in range(round(10 * cycle.period_s / TICK_S)):
            twin.step(cycle.at(tick * TICK_S / cycle.period_s))
            rolls_deg.append(np.degrees(twin.roll_rad))
    print(f"{engine}: {twin.position_m[0]:.3f} m, rolling {np.std(rolls_deg):.1f} deg")
    assert twin.position_m[0] == approx(1.237, rel=0.1)
    assert 1 < np.std(rolls_deg) < 4.6  # the real one, which rolls more


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ({"engine": "mujco"}, "--engine.*Did you mean 'mujoco'"),
        ({"engine": "mujoco", "port": "COM9"}, "--engine: a robot on a --port needs none"),
        ({}, "ROBOTRL_ENGINE: 'bullet' is unknown. Did you mean 'pybullet'"),
    ],
)
def test_a_wrong_engine_is_refused(flags, words, monkeypatch):
    monkeypatch.setenv("ROBOTRL_ENGINE", "Bullet")
    with pytest.raises(InputError, match=words):
        describe_bench(**flags)


def test_an_engine_that_will_not_load_says_how_to_get_it(tmp_path, monkeypatch):
    monkeypatch.setitem(ENGINES, "pybullet", "robotrl.twin.engines.absent:Bullet")
    with pytest.raises(InputError, match=r"pybullet, cannot be loaded.*pip install"):
        robotrl.tune(engine="pybullet", out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


@both_engines
def test_a_walk_names_its_engine(inline_cli, engine):
    flags = "--engine", engine.upper(), "--repeats", 1, "--walk-time", 1, "--json"
    done = inline_cli("walk", "start", *flags)
    assert json.loads(done.stdout)["engine"] == engine and f"SIMULATED in {engine}" in done.stderr


@needs_pybullet
def test_a_run_resumes_on_its_own_engine(tmp_path, no_report):
    settings = {"trials": 1, "pairs": 0, "engine": "pybullet"}
    with pytest.raises(KeyboardInterrupt):
        short_run(Script(orders={3: KeyboardInterrupt()}), tmp_path, **settings)
    resumed, whole = resume(tmp_path, Operator()), short_run(**settings)
    assert (resumed.config.engine, resumed.notices) == ("pybullet", whole.notices)
    assert [t.speed_m_s for t in resumed.trials] == [t.speed_m_s for t in whole.trials]


@needs_pybullet
def test_knocking_twins_over_leaves_none_open_and_a_closed_one_falls_as_before():
    import pybullet

    def clients():
        return {number for number in range(100) if pybullet.isConnected(number)}

    before = clients()
    fallen, *_ = fallen_twins(load_body("bittle"), 1, np.random.default_rng(0), "pybullet")
    assert clients() <= before
    with closing(Twin(load_body("bittle"), load_world("lab"), 0, engine="pybullet")) as other:
        fallen.twin.close()  # a second time, when the other may have its number
        rests = []
        for _ in range(2):
            with closing(other):
                other.step(other.body.stand_rad)
                fallen.fall.place(other)
                rests.append(tumble(other).pose)
            other.place(other.body.stand_rad)
    assert np.array_equal(*rests)
