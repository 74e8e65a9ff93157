import json
import os
import subprocess
import sys
from unittest.mock import Mock

import numpy as np
import pytest
import yaml

import robotrl
from robotrl.bench.handover import handover
from robotrl.bench.journal.records import BatteryChange, Correction, Reconfiguration
from robotrl.bench.operator import Operator, Order
from robotrl.bench.screen import Screen
from robotrl.gait.file import read_gait
from robotrl.learn import DEFAULT_REHEARSAL
from robotrl.learn.gradient import Gradient
from robotrl.runs.execution import execute
from robotrl.runs.options import describe_bench
from robotrl.runs.resume import resume
from robotrl.tuning import command as tuning
from robotrl.tuning.design import designer
from robotrl.tuning.design.climb import Climb
from robotrl.tuning.design.judging import LEAST_CLEARANCE
from robotrl.tuning.design.stages import Stages
from robotrl.tuning.options import TuneOptions
from robotrl.tuning.study.dry_run import _Checkpointed
from robotrl.twin.forecast import Forecast
from robotrl.twin.population import plausible_twins, population_of
from tests.support import Script

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("small design")]

WALKS = 900
SCRIPT = f"""
import robotrl
from robotrl.tuning.design import designer
designer._WORTH_WORKERS = 0
print("begun")
robotrl.tune("bittle", "ideal", seed=3, trials=1, rehearse={WALKS}, check_pairs=0, out="run")
"""


def setup_of(robot="bittle", world="lab"):
    return describe_bench(robot, world, seed=3, walk_s=1, runway_m=0.8)


def tune(world="lab", operator=None, folder=None, robot="bittle", **wishes):
    setup = setup_of(robot, world)
    wishes = TuneOptions(**{"check_pairs": 0, "rehearse": WALKS} | wishes)
    return tuning.tune(setup, wishes, folder, operator or Operator())


def walks(run):
    return [(trial.phase, trial.gait, trial.speed_m_s) for trial in run.trials]


@pytest.fixture(scope="session")
def designed():
    """A worker makes it only once, since a design that is cached shows no progress."""
    operator = Script()
    return tune(operator=operator, trials=4), operator.said


def test_a_design_shows_its_progress_and_the_gentlest_is_walked_first_and_briefly(designed):
    run, said = designed
    assert said[0].startswith("Designing gaits in 4 simulated twins")
    assert sum("to go. The best speed so far is 0." in text for text in said) > 3
    start, gentlest, *_ = run.spec.designs
    assert start.gait == run.header.start and gentlest.gait.waveform
    assert [trial.phase for trial in run.trials[:4]] == ["baseline"] * 3 + ["design"]
    assert run.trials[3].gait == gentlest.gait and not run.redesigned_after
    assert max(trial.speed_m_s * trial.stride_time_s for trial in run.trials) < 0.8


def test_every_trial_perturbs_all_twelve_parameters_of_the_chosen_design(designed):
    run, _ = designed
    assert run.is_designed and run.fastest_m_s > 2 * run.trials[0].speed_m_s
    for trial in run.scored["search"]:
        assert np.count_nonzero(trial.proposal.moves) == 12
        assert trial.gait.waveform == run.origin.waveform
    assert run.gait.waveform == run.origin.waveform


def test_the_kept_gait_is_cool_and_clears_the_floor_in_twins_that_were_not_drawn(designed):
    family = designed[0].space.family
    twins, cycle = plausible_twins(family.body, 30, seed=99), family.cycle(designed[0].gait)
    fresh = population_of(family.body).walk_in_each(twins, cycle, 1.2)
    assert (np.quantile([walk.heats.max() for walk in fresh], [0.5, 0.9]) <= [1, 1.2]).all()
    assert np.median([walk.ground_clearance_m for walk in fresh]) > 0
    clearance_m = np.median([walk.clearances_m.mean() for walk in fresh])
    assert clearance_m > LEAST_CLEARANCE / 2 * family.kinematics.leg_length_m


def test_the_apis_gait_is_twelve_numbers_and_walks_as_it_was_tuned(designed):
    asked = {"robot": "bittle", "seed": 3, "walk_s": 1}
    gait = robotrl.tune(trials=1, rehearse=WALKS, check_pairs=0, **asked).gait
    assert len(json.loads(json.dumps(gait))) == 12 and gait.waveform
    with robotrl.connect(**asked) as bench:
        trial = bench.trial(gait)
    assert trial.gait == gait and trial.speed_m_s > 2 * designed[0].trials[0].speed_m_s
    again = robotrl.tune(start=gait, trials=1, check_pairs=0, **asked)
    assert again.trials[0].gait == gait


def test_a_run_that_is_stopped_in_the_choice_ends_as_an_unbroken_one(designed, tmp_path, no_report):
    with pytest.raises(KeyboardInterrupt):
        tune(operator=Script(orders={4: KeyboardInterrupt()}), folder=tmp_path, trials=4)
    assert walks(resume(tmp_path, Operator())) == walks(designed[0])


def test_a_design_that_fell_is_not_tuned(designed):
    before = designed[0]
    last = before.scored["design"][-1]
    run = tune(operator=Script(orders={last.number: Order.FELL}), trials=1)
    assert run.trials[last.number - 1].fell and run.origin != last.gait
    assert run.scored["search"][0].gait.waveform != last.gait.waveform


def test_a_run_that_is_ended_in_the_choice_checks_the_best_design_so_far(designed):
    run = tune(operator=Script(orders={4: Order.FINISH}), trials=4, check_pairs=2)
    assert not run.scored["search"] and run.origin == run.trials[3].gait
    assert run.gait.waveform == run.origin.waveform and run.comparison


def test_a_design_that_is_later_found_to_have_fallen_is_tuned_no_further(designed):
    with tuning.begin(setup_of(), TuneOptions(rehearse=WALKS), None, Operator()) as begun:
        _, journal, search = begun
        before, run = designed[0], journal.run
        for trial in before.scored["baseline"] + before.scored["design"]:
            journal.append(trial)
        journal.append(before.choice)
        journal.append(before.scored["search"][0])
        chosen = next(trial for trial in run.trials if trial.gait == run.origin)
        journal.append(Correction(number=chosen.number, outcome="fell"))
        journal.append(BatteryChange(cause="swap"))
        task = search.next_task(journal)
        kept = search.tuned(run).parameters
    assert task.phase == "check" and "the design that it tunes has fallen" in run.notices[-1]
    assert kept in {trial.gait for trial in run.scored["design"]} - {run.origin}


@pytest.mark.parametrize("is_chosen", [False, True])
def test_designs_are_screened_again_for_a_robot_that_has_changed(designed, monkeypatch, is_chosen):
    wishes, before = TuneOptions(rehearse=WALKS, trials=1, check_pairs=0), designed[0]
    with tuning.begin(setup_of(), wishes, None, Operator()) as (bench, journal, search):
        choosing = [*before.scored["design"], before.choice] * is_chosen
        for record in before.scored["baseline"] + choosing:
            journal.append(record)
        journal.append(Reconfiguration(config=before.config, body=before.header.body))
        monkeypatch.setattr(Forecast, "topples", lambda _, cycle, start, __: cycle is not start)
        run = execute(bench, journal, search)
    assert not any(trial.gait.waveform and trial.robot_time_s for trial in run.present_trials)
    assert len(run.present_trials) >= 3 and not handover(run).gait.parameters.waveform


def test_a_design_that_no_longer_fits_the_runway_is_passed_over(designed, tmp_path, no_report):
    with pytest.raises(KeyboardInterrupt):
        tune(operator=Script(orders={3: KeyboardInterrupt()}), folder=tmp_path, trials=1)
    run = resume(tmp_path, Operator(), runway_m=0.3)
    assert run.scored["design"][0].rejected and run.scored["search"]


def test_no_design_takes_the_place_of_a_start_that_falls_in_every_twin(monkeypatch):
    walked = Stages._design
    monkeypatch.setattr(
        Stages,
        "_design",
        lambda self, name, *rest, **how: (
            None if name == "start" else walked(self, name, *rest, **how)
        ),
    )
    operator = Script()
    assert tune(operator=operator, trials=1, rehearse=2).spec.designs is None
    assert any("the start fell in every twin" in text for text in operator.said)


@pytest.mark.parametrize(("method", "trials"), [("pooled", 2), ("kohl-stone", 15)])
def test_other_methods_search_around_the_same_design(designed, method, trials):
    run = tune(method=method, trials=trials)
    assert run.origin.waveform == designed[0].origin.waveform == run.gait.waveform


def test_the_command_writes_the_design_that_tune_walks_first(designed, inline_cli, tmp_path):
    flags = "--robot", "bittle", "--rehearse", WALKS, "--out", "gait.yaml", "--json"
    done, run = inline_cli("design", *flags), designed[0]
    facts, gait = json.loads(done.stdout), read_gait(tmp_path / "gait.yaml", run.space.family)
    assert facts["simulated"] and facts["gait"] == dict(gait.parameters)
    assert run.trials[0].speed_m_s < facts["expected_range"][1] < 1
    assert gait.parameters.waveform == run.trials[3].gait.waveform
    assert yaml.safe_load((tmp_path / "gait.yaml").read_text())["format_version"] == 2
    assert "already exists" in inline_cli("design", *flags).stderr


def test_a_design_that_cannot_meet_its_limit_is_not_written(inline_cli, tmp_path):
    flags = "--robot", "bittle", "--rehearse", 1, "--require", "power_w<=0.01", "--out", "g.yaml"
    done = inline_cli("design", *flags)
    assert done.returncode == 2 and "power_w<=0.01" in done.stderr
    assert not (tmp_path / "g.yaml").exists()


def test_it_is_cached_until_something_that_a_twin_feels_changes(designed, monkeypatch):
    monkeypatch.setattr(Climb, "run", Mock(side_effect=KeyboardInterrupt))
    body = designed[0].header.body
    renamed = body.model_copy(update={"name": "mine"})
    assert tune("ideal", robot=renamed, trials=1).spec.designs == designed[0].spec.designs
    heavier = body.model_copy(update={"torso": body.torso.model_copy(update={"mass_kg": 0.2})})
    with pytest.raises(KeyboardInterrupt):
        tune(robot=heavier, trials=1)


def test_an_interrupted_design_for_the_users_own_objective_carries_on(monkeypatch):
    climbs, climb, weights = [], Climb.run, [0.01]

    def counted(*arguments):
        climbs.append(None)
        if len(climbs) == 5:  # the first after the four hills
            raise KeyboardInterrupt
        return climb(*arguments)

    def quiet(metrics):
        return 100 + metrics["speed_m_s"] - weights[0] * metrics["sway_deg"]

    monkeypatch.setattr(Climb, "run", counted)
    with pytest.raises(KeyboardInterrupt, match=r"1 of its stages kept.*the same command"):
        tune(objective=quiet, trials=1, rehearse=1)
    tune(objective=quiet, trials=1, rehearse=1)
    whole = len(climbs) - 1
    weights[0] = 0.02  # which its source does not show
    tune(objective=quiet, trials=1, rehearse=1)
    assert len(climbs) == 2 * whole + 1


def test_ctrl_c_in_a_design_says_how_to_go_on(inline_cli, monkeypatch):
    monkeypatch.setattr(designer, "on_every_core", Mock(side_effect=KeyboardInterrupt))
    done = inline_cli("tune", "--robot", "bittle", "--rehearse", 5000)
    assert done.returncode == 130 and "0 of its stages kept" in done.stderr
    assert "--rehearse 0" in done.stderr and "resume" not in done.stderr


def test_only_the_classic_rules_must_be_asked_to_design(monkeypatch):
    monkeypatch.delenv("ROBOTRL_REHEARSE")
    asked = [(None, "gradient"), (None, "pooled"), (0, "gradient"), (None, "lecture")]
    usual = [tuning._rehearsal(*each, describe_bench()) for each in asked]
    assert usual == [DEFAULT_REHEARSAL, DEFAULT_REHEARSAL, 0, 0]


def test_a_bad_port_is_reported_before_any_design(tmp_path):
    setup, operator = describe_bench(port=str(tmp_path / "none"), runway_m=1), Script()
    with pytest.raises(robotrl.RobotError, match="none"):
        tuning.tune(setup, TuneOptions(rehearse=6000), None, operator)
    assert not operator.said


def test_a_plain_script_designs_alike_in_worker_processes_and_in_another_world(designed, tmp_path):
    """It has no `if __name__` guard, which would run it again in a spawned worker."""
    (tmp_path / "script.py").write_text(SCRIPT)
    done = subprocess.run(
        [sys.executable, "script.py"],
        cwd=tmp_path,
        env=os.environ | {"XDG_CACHE_HOME": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, "begun\n", "")
    header = json.loads((tmp_path / "run" / "journal.jsonl").read_text().splitlines()[0])
    assert header["spec"]["designs"][1]["twins"] == vars(designed[0].spec.designs[1].twins)


@pytest.mark.parametrize("method", ["gradient", "pooled"])
def test_an_earlier_run_of_any_method_narrows_the_first_gradient(tmp_path, no_report, method):
    earlier = tune(folder=tmp_path, method="kohl-stone", trials=15, rehearse=0)
    later, fresh = (
        tune(start=start, method=method, trials=1, rehearse=0) for start in (tmp_path, earlier.gait)
    )
    assert len(later.spec.prior.warm_starts[0].walks) == sum(not t.rejected for t in earlier.trials)
    told, untold = (run.trials[-1].proposal.gradient_sd for run in (later, fresh))
    assert np.mean(told) < 0.8 * np.mean(untold)


def test_the_next_best_design_is_kept_if_the_tuned_one_cannot_be(designed, monkeypatch):
    walked, ease = {trial.gait for trial in designed[0].scored["design"]}, Screen.nearest_to_keep
    assert len(walked) > 1
    monkeypatch.setattr(
        Screen, "nearest_to_keep", lambda self, *asked: None if self._run else ease(self, *asked)
    )
    run = tune(trials=1)
    assert run.gait in walked - {run.origin}


def test_a_best_gait_that_is_too_hot_to_keep_is_eased_with_a_notice(designed, monkeypatch):
    origin, stays_cool = designed[0].origin, Screen._may_keep

    def is_slower(self, point, walks):
        gait = self._space.gait(point)
        has_searched = self._run and self._run.scored["search"]
        is_quick = gait.stride_m / gait.period_s > 0.9 * origin.stride_m / origin.period_s
        return stays_cool(self, point, walks) and not (has_searched and is_quick)

    monkeypatch.setattr(Screen, "_may_keep", is_slower)
    run = tune(trials=1, check_pairs=2)
    assert run.gait.stride_m / run.gait.period_s <= 0.9 * origin.stride_m / origin.period_s
    assert "so a gentler one is checked" in run.notices[-1]


def test_a_design_that_the_robot_keeps_falling_near_gives_way_to_another(designed):
    first = designed[0].scored["search"][0].number
    run = tune(operator=Script(orders={first: Order.FELL, first + 1: Order.FELL}))
    assert len(run.scored["search"]) == 2
    assert run.gait in {trial.gait for trial in run.scored["design"]} - {run.origin}


def test_a_tuned_gait_that_falls_in_its_check_gives_way_to_another(designed):
    """The first check walks the start, and then the tuned gait."""
    operator = Script(orders={len(designed[0].trials) + 2: Order.FELL})
    run = tune(operator=operator, trials=4, check_pairs=None)
    [failed], kept = run.at_earlier_checks(), handover(run).gait.parameters
    assert len(failed.scored["check"]) == 4 and "fell in 1 of its 2 walks" in run.notices[-1]
    assert kept == run.checked_gait != failed.checked_gait and run.comparison.verdict == "faster"
    assert len(run.scored["search"]) == 4


def test_a_tuned_gait_that_falls_far_short_in_its_check_gives_way_to_one_that_was_walked(
    designed, monkeypatch
):
    space = designed[0].space
    short = space.shortened(space.point(designed[0].origin), 0.6)
    monkeypatch.setattr(Gradient, "recommend", lambda _: short)
    run = tune(trials=4, check_pairs=None)
    [first] = run.at_earlier_checks()
    assert "did far worse than a gait of the search" in run.notices[-1]
    assert handover(run).gait.parameters in {run.origin, *(t.gait for t in run.scored["search"])}
    assert run.comparison.speeds_m_s[1] > 1.3 * first.comparison.speeds_m_s[1]


def test_a_walked_gait_is_kept_before_one_that_is_slowed_by_much(designed, monkeypatch):
    walked, stays_cool = {trial.gait for trial in designed[0].scored["search"]}, Screen._may_keep

    def is_walked_or_slow(self, point, walks):
        gait = self._space.gait(point)
        if not (self._run and self._run.scored["search"]):
            return stays_cool(self, point, walks)
        return gait in walked or gait.period_s > 1.4 * designed[0].origin.period_s

    monkeypatch.setattr(Screen, "_may_keep", is_walked_or_slow)
    assert tune(trials=2).gait in walked


def test_with_no_other_design_a_walked_gait_is_checked_in_place_of_one_that_fell(monkeypatch):
    monkeypatch.setattr("robotrl.learn.bandit._WORTH_A_WALK", 9)
    baseline, designs, searches = 3, 1, 4
    operator = Script(orders={baseline + designs + searches + 2: Order.FELL})
    run = tune(operator=operator, trials=searches, check_pairs=None)
    [failed], walked = run.at_earlier_checks(), {trial.gait for trial in run.trials[3:8]}
    assert handover(run).gait.parameters in walked - {failed.checked_gait}


def test_a_check_that_is_told_to_finish_opens_no_other(designed):
    searched = len(designed[0].trials)
    operator = Script(orders={searched + 2: Order.FELL, searched + 3: Order.FINISH})
    run = tune(operator=operator, trials=4, check_pairs=None)
    assert len(run.trials) == searched + 4 and not handover(run).is_tuned


def test_with_no_other_design_left_the_gait_halfway_to_the_start_is_checked(designed, monkeypatch):
    monkeypatch.setattr("robotrl.learn.bandit._WORTH_A_WALK", 9)
    unchecked, run = (
        tune(operator=Script(orders={5: Order.FELL, 6: Order.FELL}), check_pairs=pairs)
        for pairs in (0, 2)
    )
    assert unchecked.gait == run.header.start
    assert run.gait.waveform and run.header.start.period_s > run.gait.period_s > run.origin.period_s


def test_the_best_speed_so_far_never_falls(designed):
    cool = [text for text in designed[1] if "so far is" in text]
    speeds = [float(text.split()[-2]) for text in cool]
    assert speeds == sorted(speeds) and speeds[-1] > speeds[0]


def test_a_study_checks_the_reserve_as_a_run_does(designed):
    operator = Script(orders={len(designed[0].trials) + 2: Order.FELL})
    with tuning.begin(setup_of(), TuneOptions(rehearse=WALKS, trials=4), None, operator) as begun:
        bench, journal, search = begun
        assert handover(execute(bench, journal, _Checkpointed(search, []))).is_tuned
