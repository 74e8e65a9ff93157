import json

import pytest

import robotrl
from robotrl.bench.journal import storage

AWKWARD = "<b>Mon</b> [red] =1+1 $x$ */ 膝"


def test_a_label_names_the_run_its_lines_and_its_json(inline_cli, no_report, tmp_path):
    flags = "--engine", "mujoco", "--trials", 1, "--check-pairs", 2, "--out", "run", "--json"
    done = inline_cli("tune", *flags, "--label", f" {AWKWARD} ")
    assert json.loads(done.stdout)["label"] == AWKWARD
    assert f"{AWKWARD} · quad12" in done.stderr
    assert storage.Reader(tmp_path / "run").run.spec.label == AWKWARD


@pytest.mark.parametrize(
    "words",
    [["tune"], ["walk", "start"], ["compare", "start", "start"], ["steer", "start", "--out", "g"]],
)
@pytest.mark.parametrize(
    ("label", "cause"),
    [("x" * 121, "up to 120"), ("two\nlines", "one line"), ("\udcff", "cannot be shown")],
)
def test_a_label_that_cannot_be_shown_is_refused_first(inline_cli, tmp_path, words, label, cause):
    done = inline_cli(*words, "--label", label)
    assert done.returncode == 2
    assert cause in done.stderr
    assert not list(tmp_path.iterdir())


def test_a_script_can_give_a_label(tmp_path):
    with robotrl.connect(engine="mujoco", out=tmp_path, label="sweep"):
        pass
    assert storage.Reader(tmp_path).run.spec.label == "sweep"
    with pytest.raises(robotrl.InputError, match="up to 120"):
        robotrl.tune(label="x" * 121)
