import json
import os
import subprocess
import sys

import numpy as np
import pytest

import robotrl
from robotrl.assembly.options import describe_bench
from robotrl.bench.operator import Operator
from robotrl.workflows import tune as tuning

SCRIPT = """
import json, robotrl
print("begun")
tuned = robotrl.tune(world="worn", seed=3, trials=1, rehearse=16, check_pairs=0, out="run")
"""


class Listener(Operator):
    def __init__(self):
        self.heard = []

    def say(self, text):
        self.heard.append(text)


def tune(world="lab", operator=None, folder=None, **wishes):
    setup = describe_bench("quad12", world, seed=3)
    wishes = tuning.TuneOptions(check_pairs=0, **wishes)
    return tuning.tune(setup, wishes, folder, operator or Operator())


@pytest.fixture(scope="module")
def rehearsed():
    operator = Listener()
    return tune(operator=operator, trials=7, rehearse=16), operator.heard


def test_a_rehearsal_reports_progress_and_costs_no_robot_trial(rehearsed):
    run, heard = rehearsed
    assert "Rehearsed 16 of 16." in heard
    assert len(run.trials) == 3 + 7
    assert len(run.spec.prior["warm_starts"][0]["walks"]) == 16


def test_the_robot_approaches_the_rehearsed_gait_gradually(rehearsed):
    run, _ = rehearsed
    goal, start = np.array(run.spec.prior["goal"]), run.space.point(run.header.start)
    centres = np.array([start, *(trial.proposal.centre for trial in run.scored["search"])])
    distances = np.linalg.norm(centres - goal, axis=1)
    assert distances[1] > distances[0] / 2 > distances.min()
    assert run.fastest_m_s > 2 * run.trials[0].speed_m_s


def test_a_plain_script_rehearses_alike_on_one_core_and_in_another_world(rehearsed, tmp_path):
    """It has no `if __name__` guard, which would run it again in a spawned worker."""
    (tmp_path / "script.py").write_text(SCRIPT)
    done = subprocess.run(
        [sys.executable, "script.py"],
        cwd=tmp_path,
        env=os.environ | {"LOKY_MAX_CPU_COUNT": "1"},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, "begun\n", "")
    header = json.loads((tmp_path / "run" / "journal.jsonl").read_text().splitlines()[0])
    ours = rehearsed[0].spec.prior
    assert header["spec"]["prior"]["goal"] == ours["goal"]


def test_a_classic_rule_refuses_a_rehearsal_and_leaves_no_folder(tmp_path):
    with pytest.raises(robotrl.InputError, match="--rehearse: lecture cannot use a rehearsal"):
        tune(folder=tmp_path / "run", method="lecture", trials=13, rehearse=10)
    assert not (tmp_path / "run").exists()


def test_an_earlier_run_of_any_method_narrows_the_first_gradient(tmp_path, no_report):
    earlier = tune(folder=tmp_path, method="kohl-stone", trials=15)
    later, fresh = tune(start=tmp_path, trials=1), tune(start=earlier.gait, trials=1)
    assert later.header.start == earlier.gait
    assert len(later.spec.prior["warm_starts"][0]["walks"]) == len(earlier.trials)
    told, untold = (run.trials[-1].proposal.gradient_sd for run in (later, fresh))
    assert np.mean(told) < 0.8 * np.mean(untold)
