import json
import os
import subprocess
import sys
from contextlib import nullcontext
from unittest.mock import Mock

import numpy as np
import pytest

import robotrl
from robotrl.bench.operator import Operator
from robotrl.learn import DEFAULT_REHEARSAL
from robotrl.runs.options import describe_bench
from robotrl.tuning import command as tuning
from robotrl.tuning import rehearse
from robotrl.tuning.options import TuneOptions
from robotrl.twin import pool as twin_pool

SCRIPT = """
import json, robotrl
print("begun")
tuned = robotrl.tune("bittle", "worn", seed=3, trials=1, rehearse=100, check_pairs=0, out="run")
"""


class Listener(Operator):
    def __init__(self):
        self.heard = []

    def say(self, text):
        self.heard.append(text)


def tune(world="lab", operator=None, folder=None, robot="bittle", **wishes):
    setup = describe_bench(robot, world, seed=3, walk_s=1, runway_m=0.8)
    wishes = TuneOptions(check_pairs=0, **wishes)
    return tuning.tune(setup, wishes, folder, operator or Operator())


@pytest.fixture(scope="module")
def rehearsed():
    operator = Listener()
    return tune(operator=operator, trials=3, rehearse=100), operator.heard


def test_a_rehearsal_reports_progress_and_costs_no_robot_trial(rehearsed):
    run, heard = rehearsed
    announced = "Rehearsing in 4 simulated twins"
    assert heard[0].startswith(announced) and "Rehearsed 100%." in heard
    assert len(run.trials) == 3 + 3
    assert np.shape(run.spec.prior.twins.metrics["path_speed_m_s"])[1] == 4


def test_bold_first_gaits_beat_the_start_and_stay_on_the_runway(rehearsed):
    run, _ = rehearsed
    assert run.fastest_m_s > 1.3 * run.trials[0].speed_m_s
    assert max(trial.speed_m_s * trial.stride_time_s for trial in run.trials) < 0.8


def test_it_is_cached_until_something_that_a_twin_feels_changes(rehearsed, monkeypatch):
    def stop(_):
        raise KeyboardInterrupt

    monkeypatch.setattr("robotrl.twin.pool.on_every_core", stop)
    body = rehearsed[0].header.body
    renamed = body.model_copy(update={"name": "mine"})
    assert tune("worn", robot=renamed, trials=1, rehearse=100).spec.prior == rehearsed[0].spec.prior
    heavier = body.model_copy(update={"torso": body.torso.model_copy(update={"mass_kg": 0.2})})
    with pytest.raises(KeyboardInterrupt):
        tune(robot=heavier, trials=1, rehearse=100)


def test_an_interrupted_rehearsal_of_the_users_own_objective_carries_on(monkeypatch):
    class Impatient(Listener):
        def say(self, text):
            if text.startswith("Rehearsed 50%"):
                raise KeyboardInterrupt

    def quiet(metrics):
        return 100 + metrics["speed_m_s"] - 0.01 * metrics["sway_deg"]

    monkeypatch.setattr(rehearse, "_SCATTERED", 6)
    monkeypatch.setattr(rehearse, "_GENERATIONS", 1)
    monkeypatch.setattr(
        twin_pool, "on_every_core", lambda body: nullcontext(twin_pool.TwinPool(body))
    )
    with pytest.raises(KeyboardInterrupt, match=r"1 of its 2 stages kept.*the same command"):
        tune(operator=Impatient(), objective=quiet, trials=2, rehearse=80)
    run = tune(operator=(operator := Listener()), objective=quiet, trials=2, rehearse=80)
    assert [text for text in operator.heard if "%" in text] == ["Rehearsed 100%."]
    assert np.median(run.spec.prior.twins.metrics["score"]) == pytest.approx(100, abs=0.2)

    def quiet(metrics):
        return -metrics["sway_deg"]

    with pytest.raises(KeyboardInterrupt):
        tune(operator=Impatient(), objective=quiet, trials=2, rehearse=80)


def test_ctrl_c_in_a_rehearsal_says_how_to_go_on(inline_cli, monkeypatch):
    monkeypatch.setattr(twin_pool, "on_every_core", Mock(side_effect=KeyboardInterrupt))
    done = inline_cli("tune", "--rehearse", 100)
    assert done.returncode == 130 and "0 of its 1 stages kept" in done.stderr
    assert "--rehearse 0" in done.stderr and "resume" not in done.stderr


def test_only_the_default_method_on_a_port_rehearses_unasked(monkeypatch):
    monkeypatch.delenv("ROBOTRL_REHEARSE")
    dry, wired = describe_bench(), describe_bench(port="COM7")
    asked = [
        (None, "pooled", wired),
        (0, "pooled", wired),
        (None, "lecture", wired),
        (None, "pooled", dry),
    ]
    assert [tuning._rehearsal(*each) for each in asked] == [DEFAULT_REHEARSAL, 0, 0, 0]


def test_a_bad_port_is_reported_before_any_rehearsal(tmp_path):
    setup, operator = describe_bench(port=str(tmp_path / "none"), runway_m=1), Listener()
    with pytest.raises(robotrl.RobotError, match="none"):
        tuning.tune(setup, TuneOptions(rehearse=6000), None, operator)
    assert not operator.heard


def test_a_plain_script_rehearses_alike_on_one_core_and_in_another_world(rehearsed, tmp_path):
    """It has no `if __name__` guard, which would run it again in a spawned worker."""
    (tmp_path / "script.py").write_text(SCRIPT)
    done = subprocess.run(
        [sys.executable, "script.py"],
        cwd=tmp_path,
        env=os.environ | {"LOKY_MAX_CPU_COUNT": "1", "XDG_CACHE_HOME": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, "begun\n", "")
    header = json.loads((tmp_path / "run" / "journal.jsonl").read_text().splitlines()[0])
    assert header["spec"]["prior"] == {"twins": vars(rehearsed[0].spec.prior.twins)}


def test_an_earlier_run_of_any_method_narrows_the_first_gradient(tmp_path, no_report):
    earlier = tune(folder=tmp_path, method="kohl-stone", trials=15)
    later, fresh = tune(start=tmp_path, trials=1), tune(start=earlier.gait, trials=1)
    assert later.header.start == earlier.gait
    assert len(later.spec.prior.warm_starts[0].walks) == len(earlier.trials)
    told, untold = (run.trials[-1].proposal.gradient_sd for run in (later, fresh))
    assert np.mean(told) < 0.8 * np.mean(untold)
