import pytest

import robotrl
from robotrl.bench.operator import Order
from robotrl.bench.results import on_bounds
from robotrl.bench.schedule import walks_in_search
from robotrl.errors import InputError, RobotError
from robotrl.runs.options import describe_bench
from robotrl.tuning import command as tuning
from robotrl.tuning.options import TuneOptions
from robotrl.twin.world import load_world
from tests.support import Script, short_run, space_of

SPACE = space_of("quad12")


@pytest.mark.slow
def test_a_run_is_a_baseline_a_search_with_references_and_a_check():
    operator = Script()
    run = short_run(operator, trials=21)
    phases = ["baseline"] * 3 + ["search"] * 20 + ["reference", "search"] + ["check"] * 4
    assert [trial.phase for trial in run.trials] == phases
    assert walks_in_search(21) == len(phases) - 4
    assert operator.said[0].startswith(f"Walks to go: {len(phases)}. Expect about")
    assert [trial.gait for trial in run.trials[-2:]] == [run.gait, run.header.start]


def test_the_method_learns_from_a_corrected_distance():
    settings = {"method": "lecture", "trials": 14, "world": "ideal"}
    plain = short_run(**settings)
    corrected = short_run(Script(["", "1 cm"], {16: Order.CORRECT}), **settings)
    trial = corrected.trials[15]
    assert trial.speed_m_s == pytest.approx(0.01 / trial.stride_time_s, abs=1e-6)
    assert corrected.trials[16].proposal.gradient != plain.trials[16].proposal.gradient


def test_redo_repeats_the_gait_and_fell_scores_it_as_bad():
    run = short_run(Script(orders={4: Order.REDO, 6: Order.FELL}))
    void, again, fell = run.trials[3:6]
    assert (void.outcome, again.outcome, again.gait) == ("void", "walked", void.gait)
    assert (fell.outcome, fell.speed_m_s, run.falls) == ("fell", 0, 1)
    assert len(run.scored["search"]) == 4


def test_a_correction_can_be_backed_out_of():
    run = short_run(operator := Script(["", ""], {2: Order.CORRECT}), trials=1)
    assert run.corrected == []
    assert (
        f"{100 * run.trials[1].speed_m_s * run.trials[1].stride_time_s:.1f} cm" in operator.asked[1]
    )


def test_finishing_early_still_checks():
    run = short_run(Script(orders={5: Order.FINISH}), trials=50)
    assert len(run.scored["search"]) == 2
    assert run.comparison.pairs == 2


def test_a_swap_is_followed_by_reference_walks():
    run = short_run(Script(orders={5: Order.BATTERY}))
    assert [(t.phase, t.battery) for t in run.trials[4:8]] == [
        ("search", 0),
        ("reference", 1),
        ("reference", 1),
        ("search", 1),
    ]


def test_a_start_that_always_falls_ends_the_run():
    with pytest.raises(RobotError, match="fell every time"):
        short_run(Script(orders=dict.fromkeys((1, 2, 3), Order.FELL)))


def test_a_lasting_fault_ends_an_unattended_run_and_scores_nothing():
    operator, no_room = Script(), load_world("lab").model_copy(update={"wall_m": 0.3})
    with pytest.raises(RobotError, match="wall is only"):
        short_run(operator, world=no_room, measure="range")
    assert [trial.outcome for trial in operator.run.trials] == ["void"] * 3


def test_parameters_on_a_bound_are_named():
    run = tuning.tune(
        describe_bench(walk_s=1),
        TuneOptions(method="pooled", trials=13, start=SPACE.start | {"duty": 0.8}, check_pairs=2),
        None,
        Script(orders={4: Order.FINISH}),
    )
    assert on_bounds(run) == {"duty": "high"}


def test_the_api_rejects_without_moving_and_reports_falls(formula_start):
    frantic = SPACE.start | {"period_s": 0.26, "stride_m": 0.088, "front_lift_m": 0.022}
    top_heavy = SPACE.family.body.torso.model_copy(update={"centre_of_mass_m": (0.0, 0.02, 0.2)})
    with robotrl.connect(SPACE.family.body.model_copy(update={"torso": top_heavy})) as bench:
        assert not bench.walkable(frantic)
        rejected = bench.trial(frantic)
        fell = bench.trial({p.name: p.start for p in bench.parameters})
        with pytest.raises(InputError, match="give a dict"):
            bench.trial([0.5] * 12)
        with pytest.raises(InputError, match="duty: nan is out of range"):
            bench.trial(SPACE.start | {"duty": float("nan")})
    assert (rejected.rejected, rejected.fell, rejected.speed_m_s) == (True, False, 0)
    assert rejected.robot_time_s == 0
    assert (fell.rejected, fell.fell, fell.speed_m_s) == (False, True, 0)
