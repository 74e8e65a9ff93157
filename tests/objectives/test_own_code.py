import csv
import json
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

import robotrl
from robotrl.bench.operator import Operator
from robotrl.runs.correct import correct
from robotrl.user_code import UserCode

EXAMPLES = Path(__file__).parents[2] / "examples"
OBJECTIVE = f"{EXAMPLES / 'objective.py'}:quick_and_thrifty"
METHOD = f"{EXAMPLES / 'method.py'}:HillClimber"
HillClimber = runpy.run_path(EXAMPLES / "method.py")["HillClimber"]
QUICK = {"walk_s": 1, "check_pairs": 2}
FLAKY = """\
from pathlib import Path

Path("loaded").touch()
calls = []


def score(metrics):
    calls.append(print(metrics))
    return metrics["speed_m_s"] / (len(calls) != {fails_at})
"""


@pytest.mark.slow
def test_the_example_objective_is_sought_and_judged():
    tuned = robotrl.tune(objective=OBJECTIVE, seed=1, trials=16, walk_s=1, check_pairs=3)
    walks = [trial for trial in tuned.trials if trial.phase == "check" and trial.side]
    expected = sum(walk.long_walk_m_s - 0.02 * walk.power_w for walk in walks) / 3
    assert tuned.check.values[1] == pytest.approx(expected) and expected > tuned.check.values[0]
    assert tuned.check.verdict == "better"


def test_the_example_method_resumes_as_if_unbroken_and_only_when_named_again(
    tmp_path, no_report, formula_start
):
    fixed = {"params": {"duty": 0.7}, **QUICK}
    whole = robotrl.tune(method=METHOD, trials=6, **fixed)
    robotrl.tune(method=HillClimber, trials=3, out=tmp_path / "run", **fixed | {"check_pairs": 0})
    with pytest.raises(robotrl.InputError, match="--method again"):
        robotrl.resume(tmp_path / "run", trials=6)
    resumed = robotrl.resume(tmp_path / "run", trials=6, method=HillClimber)
    assert [trial.gait for trial in resumed.trials] == [trial.gait for trial in whole.trials[:9]]
    checked = next(trial.gait for trial in whole.trials if trial.side)
    assert resumed.gait == checked != whole.trials[0].gait
    assert f"stride_m: {resumed.gait['stride_m']}" in (tmp_path / "run" / "gait.yaml").read_text()


def test_a_changed_objective_judges_the_earlier_check_again(tmp_path, no_report):
    run = tmp_path / "run"
    first = robotrl.tune(objective=lambda walk: walk["speed_m_s"], trials=2, out=run, **QUICK)
    slowest = robotrl.resume(run, trials=3, objective=lambda walk: -walk["speed_m_s"])
    assert min(first.check.values) > 0 > max(slowest.check.values)


def test_an_objective_may_import_its_neighbour(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "my_weights.py").write_text("SPEED = 3\n")
    (tmp_path / "mine.py").write_text("from my_weights import SPEED\nf = lambda walk: SPEED\n")
    assert UserCode.of("--objective", f"{tmp_path / 'mine.py'}:f").number({}) == 3


def test_an_objective_that_raises_loses_nothing_and_is_never_loaded_unasked(
    inline_cli, tmp_path, monkeypatch, no_report
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "mine.py").write_text(FLAKY.format(fails_at=5))
    short = ("--trials", 4, "--check-pairs", 2, "--walk-time", 1)
    stopped = inline_cli("tune", "--objective", "mine.py:score", "--out", "run", *short)
    assert stopped.returncode == 2 and "mine.py, line 9: ZeroDivisionError" in stopped.stderr
    assert "robotrl resume run --objective mine.py:score" in stopped.stderr
    assert len((tmp_path / "run" / "trials.csv").read_text().splitlines()) == 1 + 5
    (tmp_path / "loaded").unlink()
    assert "--objective again" in inline_cli("resume", "run").stderr
    assert inline_cli("report", "run").returncode == 0 and not (tmp_path / "loaded").exists()

    (tmp_path / "mine.py").write_text(FLAKY.format(fails_at=0).replace("return", "return 100 *"))
    done = inline_cli("resume", "run", "--objective", "mine.py:score", "--json")
    result = json.loads(done.stdout)
    assert result["trials"] == 4 and "4 trials have new scores" in done.stderr
    assert result["values"][0] == pytest.approx(100 * result["metrics"][0]["speed_m_s"])
    assert len((tmp_path / "run" / "trials.csv").read_text().splitlines()) == 1 + 3 + 4 + 4

    with pytest.raises(robotrl.InputError, match=r"correct .* 8 1cm --objective mine.py:score"):
        correct(tmp_path / "run", 8, "1cm", Operator())
    run = correct(tmp_path / "run", 8, "1cm", Operator(), f"{tmp_path / 'mine.py'}:score")
    assert run.comparison.values[0] < 0.6 * result["values"][0]


def asking(point):
    class Odd(HillClimber):
        def ask(self):
            return point

    return Odd


@pytest.mark.parametrize(
    ("own", "cause"),
    [
        ({"objective": lambda _: float("nan")}, "returned nan"),
        ({"objective": lambda _: [1, 2]}, "one finite number"),
        ({"objective": lambda _: sys.exit()}, "SystemExit"),
        ({"method": asking([0.5] * 3)}, r"shape \(3,\)"),
        ({"method": asking([float("nan")] * 12)}, "NaN"),
        ({"method": asking(None)}, "returned None"),
        ({"method": lambda start, rng: object()}, "lacks ask"),
        ({"robot": "quad12-feetech", "objective": lambda m: -m["sway_deg"]}, "needs an IMU"),
    ],
)
def test_a_wrong_answer_is_pointed_at(own, cause):
    with pytest.raises(robotrl.InputError, match=rf"test_own_code.py, line \d+: .*{cause}"):
        robotrl.tune(trials=2, **own, **QUICK)


@pytest.mark.parametrize(
    ("text", "name", "cause"),
    [
        ("def f(m):\n    return (\n", "f", "line 2: SyntaxError"),
        ("import math\nimport absent_module\n", "f", "line 2: ModuleNotFoundError"),
        ("def score(m): ...\n", "scor", "Did you mean 'score'"),
    ],
)
def test_a_file_that_does_not_load_is_refused_at_its_line(text, name, cause, tmp_path):
    (tmp_path / "mine.py").write_text(text)
    with pytest.raises(robotrl.InputError, match=cause):
        robotrl.tune(objective=f"{tmp_path / 'mine.py'}:{name}")


@pytest.mark.slow
def test_optuna_drives_the_bench_and_leaves_a_journal(inline_cli, tmp_path):
    script = [sys.executable, EXAMPLES / "optuna_bench.py", "study", "5"]
    said = subprocess.run(script, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    rows = list(csv.DictReader((tmp_path / "study" / "trials.csv").read_text().splitlines()))
    best = max(rows, key=lambda row: float(row["objective"] or 0))
    assert len(rows) == 5 and f"{float(best['objective']):.3f} m/s" in said
    assert f"period_s: {best['period_s']}" in (tmp_path / "study" / "gait.yaml").read_text()
    assert inline_cli("report", "study").returncode == 0
    assert "frontier" in (tmp_path / "study" / "figures" / "power.svg").read_text()
    assert "a script chose its gaits" in inline_cli("resume", "study").stderr
