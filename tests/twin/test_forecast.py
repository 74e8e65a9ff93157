from contextlib import closing

import pytest

import robotrl
from robotrl.errors import InputError
from robotrl.gait.file import gait_text
from robotrl.gait.gait import Gait
from robotrl.twin.forecast import Forecast
from robotrl.twin.quick_walk import quick_walk
from robotrl.twin.simulation import Twin
from robotrl.twin.world import load_world
from robotrl.workflows.export import export
from tests.support import BRISK, both_engines, space_of

FAMILY = space_of("quad12").family
# Its legs push against each other, which only a walk in the twin shows.
HOT = FAMILY.start | {"period_s": 0.5, "duty": 0.6, "front_lift_m": 0.016, "rear_lift_m": 0.018}


@both_engines
def test_a_quick_walk_owes_nothing_to_the_one_before(engine):
    """Forecasts are remembered on this ground, by the suite too, which would hide the fault."""
    twin, cycle = Twin(FAMILY.body, load_world("ideal"), 0, engine=engine), FAMILY.cycle(HOT)
    with closing(twin):
        first, again = (quick_walk(twin, cycle, 0.2) for _ in range(2))
    assert (again.speed_m_s, again.power_w) == (first.speed_m_s, first.power_w)


def test_a_hot_gait_that_the_rough_check_passes_is_rejected_without_a_step():
    assert FAMILY.objection(HOT) is None
    with robotrl.connect() as bench:
        assert not bench.walkable(HOT)
        trial = bench.trial(HOT)
    assert (trial.rejected, trial.robot_time_s) == (True, 0)
    assert "may heat its servo" in trial.reason


def test_a_hot_gait_is_neither_walked_nor_exported_and_the_way_on_works(tmp_path, inline_cli):
    (tmp_path / "hot.yaml").write_text(gait_text(Gait("", HOT), "quad12", ""))
    with pytest.raises(InputError, match=r"may heat its servo.*robotrl tune --start"):
        export(tmp_path / "hot.yaml", "csv", tmp_path / "hot.csv")
    assert not (tmp_path / "hot.csv").exists()
    refused = inline_cli("walk", "hot.yaml")
    assert "`robotrl tune --start hot.yaml`" in refused.stderr and "runway" not in refused.stderr
    eased = robotrl.tune(start=tmp_path / "hot.yaml", trials=1, check_pairs=0, walk_s=1).trials[0]
    assert HOT["period_s"] < eased.gait["period_s"] < FAMILY.start["period_s"]
    assert eased.servo_heat < 1


@both_engines
def test_what_it_foresees_is_what_the_twin_then_does(engine):
    forecast = Forecast(FAMILY)
    with robotrl.connect(world="ideal", walk_s=2, engine=engine) as bench:
        for gait in (FAMILY.start, FAMILY.start | BRISK):
            trial, foreseen = bench.trial(gait), forecast.effort(FAMILY.cycle(gait))
            assert foreseen["power_w"] == pytest.approx(trial.power_w, rel=0.15)
            assert foreseen["servo_heat"] == pytest.approx(trial.servo_heat, rel=0.25)
