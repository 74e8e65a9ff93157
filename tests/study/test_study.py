import csv
import json
import shlex
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from robotrl.bench.objectives import OBJECTIVES, SPEED
from robotrl.bench.operator import Operator
from robotrl.errors import InputError
from robotrl.tuning.command import tune
from robotrl.tuning.study import command
from robotrl.tuning.study.design import Design
from robotrl.tuning.study.dry_run import dry_run
from robotrl.tuning.study.folder import claimed
from robotrl.tuning.study.page import render_study
from robotrl.tuning.study.results import Result, Study, Variant
from robotrl.tuning.study.wording import study_lines

HILL = """
class Hill:
    def __init__(self, start, rng, walkable):
        self.best, self.score, self.rng, self.walkable = start, -1, rng, walkable
    def ask(self):
        print("asked")
        while not self.walkable(point := self.best + self.rng.normal(0, 0.2, len(self.best))):
            pass
        return point
    def tell(self, point, score):
        if score > self.score:
            self.best, self.score = point, score
    def recommend(self):
        return self.best
"""
OWN = "study", "--method", "hill.py:Hill", "--trials", 2, "--out", "out"


@pytest.fixture
def hill(tmp_path):
    (path := tmp_path / "hill.py").write_text(HILL)
    return path


def result(seed, tuned=0.2, **fields):
    usual = {"trials": 2, "walks": 9, "falls": 0, "rejected": 0, "furthest_m": 1, "gait": {}}
    usual |= {"verdict": "faster", "curve": {0: 0.1, 1: 0.1, 2: tuned}}
    return Result(seed=seed, **usual | fields)


@pytest.fixture
def runs_made(monkeypatch):
    """Puts an instant run in place of each dry run, and lists their seeds."""
    seeds = []
    monkeypatch.setattr(command, "worker_processes", lambda: ThreadPoolExecutor(1))
    monkeypatch.setattr(command, "dry_run", lambda _, seed: seeds.append(seed) or result(seed))
    monkeypatch.setattr(command, "render_study", lambda *_: "")
    return seeds


def study_of(objective=SPEED, **tuned):
    variants = [
        Variant(name, "lab", name, None, None, list(map(result, range(len(each)), each)), "tune")
        for name, each in tuned.items()
    ]
    return Study("quad12", "mujoco", objective, variants)


def test_a_study_has_a_row_for_each_run_and_its_page_can_repeat_the_worst(
    hill, cli, inline_cli, no_report, tmp_path
):
    done = cli(*OWN, "--seeds", 2, "--seed", 7, "--json")
    runs = json.loads(done.stdout)["runs"]
    rows = list(csv.DictReader((tmp_path / "out/study.csv").read_text().splitlines()))
    assert [(row["method"], row["seed"], row["rejected"]) for row in rows] == [
        ("hill.py:Hill", seed, "0") for seed in "78"
    ]
    assert "2 of 2: hill.py:Hill in lab" in done.stderr
    worst = min(runs, key=lambda run: run["tuned_m_s"])
    line = (tmp_path / "out/study.html").read_text().split("<code>robotrl ")[1].split("<")[0]
    assert line.endswith(f"--seed {worst['seed']}")
    again = json.loads(inline_cli(*shlex.split(line), "--json").stdout)
    [stored] = (tmp_path / "out/results").glob(f"*-{worst['seed']}.json")
    assert again["gait"] == pytest.approx(json.loads(stored.read_text())["gait"])
    kept = again["values"][again["kept"] == "tuned"]
    assert worst["tuned_m_s"] == pytest.approx(kept, rel=0.15)


@pytest.mark.parametrize("method", ["pooled", "lecture"])
def test_noting_the_curve_does_not_change_the_run(method, formula_start):
    fixed = ("duty=0.6", "front_lift_m=0.02", "rear_lift_m=0.02") * (method == "lecture")
    [recipe] = Design([method], trials=10 if fixed else 5, param=fixed).recipes()
    recipe = replace(recipe, options=replace(recipe.options, check_pairs=0), checkpoints=[2, 3, 10])
    found = dry_run(recipe, 3)
    assert found.gait == tune(recipe.setup(3), recipe.options, None, Operator()).gait
    assert list(found.curve) == [0, 2, 3, 10]


def test_a_run_whose_start_falls_is_reported_and_not_dropped(tmp_path):
    (world := tmp_path / "w.yaml").write_text("format_version: 1\nname: w\nbalance_left_m: 0.2")
    [recipe] = Design(["pooled"], world=[str(world)], trials=2).recipes()
    found = dry_run(recipe, 0)
    assert (found.verdict, found.falls, found.tuned, found.always_fell) == ("stopped", 3, 0, True)
    assert "fell" in found.stopped_by


def test_a_run_that_always_fell_is_the_worst_even_if_every_score_is_negative(
    inline_cli, runs_made, monkeypatch, tmp_path
):
    (tmp_path / "own.py").write_text("def thrift(metrics): return -metrics['power_w']")
    runs = [result(0, curve={0: -3, 2: -2}), result(1, curve={0: -1, 2: -1}, always_fell=True)]
    monkeypatch.setattr(command, "dry_run", lambda _, seed: runs[seed])
    done = inline_cli("study", "--method", "pooled", "--objective", "own.py:thrift", "--seeds", 2)
    assert "seed 1, fell." in done.stdout
    assert "-4.0000 (1)" in done.stdout


def test_asking_for_the_gait_so_far_leaves_an_own_methods_luck_alone(hill):
    hill.write_text(HILL.replace("return self.best", "return self.best + self.rng.normal(0, 0.01)"))
    [recipe] = Design([f"{hill}:Hill"], trials=2).recipes()
    recipe = replace(recipe, options=replace(recipe.options, check_pairs=0))
    assert dry_run(recipe, 3).gait == tune(recipe.setup(3), recipe.options, None, Operator()).gait


def test_a_result_that_is_damaged_but_still_readable_is_made_again(
    hill, inline_cli, runs_made, tmp_path
):
    inline_cli(*OWN, "--seeds", 1)
    [stored] = (tmp_path / "out/results").iterdir()
    stored.write_text(json.dumps(json.loads(stored.read_text()) | {"curve": {}}))
    assert inline_cli(*OWN, "--seeds", 1).returncode == 0 and runs_made == [0, 0]


def test_the_same_command_runs_only_what_is_missing_or_edited(
    hill, inline_cli, runs_made, tmp_path
):
    inline_cli(*OWN, "--seeds", 2)
    next((tmp_path / "out/results").glob("*-0.json")).write_text("{")
    assert "to go: 2 of 3" in inline_cli(*OWN, "--seeds", 3).stdout
    hill.write_text(HILL.replace("0.2", "0.3"))
    inline_cli(*OWN, "--seeds", 1)
    assert runs_made == [0, 1, 0, 2, 0]

    table = (tmp_path / "out/study.csv").read_text()
    assert "--seeds 1 --out out`" in inline_cli(*OWN, "--trials", 3).stderr
    assert (tmp_path / "out/study.csv").read_text() == table
    assert "is a study" in inline_cli("resume", "out").stderr


def test_edits_of_a_studys_page_and_tables_are_set_aside(hill, inline_cli, runs_made, tmp_path):
    inline_cli(*OWN, "--seeds", 1)
    assert "edited" not in inline_cli(*OWN, "--seeds", 2).stdout
    names = "study.csv", "curves.csv", "study.html", "study.yaml"
    for name in names:
        with (tmp_path / "out" / name).open("a") as file:
            file.write("# mine")
    assert inline_cli(*OWN, "--seeds", 3).stdout.count("was edited") == len(names)
    for name in names:
        assert "# mine" in (tmp_path / "out" / name.replace(".", "-edited.")).read_text()
        assert "# mine" not in (tmp_path / "out" / name).read_text()


def test_runs_that_a_new_command_leaves_out_do_not_vanish_unsaid(hill, inline_cli, runs_made):
    inline_cli(*OWN, "--seeds", 1)
    assert "leave them out" not in inline_cli(*OWN, "--seeds", 2).stdout
    said = inline_cli("study", "--method", "pooled", *OWN[3:]).stdout
    assert "leave them out" in said
    assert "robotrl study --method hill.py:Hill --trials 2 --seeds 2 --out out" in said


def test_a_second_study_cannot_take_a_folder_that_the_first_is_preparing_or_running(
    hill, runs_made, tmp_path, monkeypatch
):
    out, recipes = tmp_path / "out", Design([f"{hill}:Hill"], trials=2).recipes()
    with (
        claimed(out, "first", "", print),
        pytest.raises(InputError, match="another robotrl is writing"),
    ):
        command.study(recipes, [0], out, Operator(), "second")

    def prepared_too_late(*arguments, prepared=command._prepared):
        with claimed(tmp_path / "new", "first", "other flags", print):
            return prepared(*arguments)

    monkeypatch.setattr(command, "_prepared", prepared_too_late)
    with pytest.raises(InputError, match="on with `first`"):
        command.study(recipes, [0], tmp_path / "new", Operator(), "second")
    assert not runs_made


def test_code_that_is_edited_during_a_study_stops_it_and_is_not_stored_as_the_old(
    hill, inline_cli, runs_made, monkeypatch, tmp_path
):
    monkeypatch.setattr(command, "dry_run", lambda _, seed: hill.write_text("#") and result(seed))
    assert "hill.py: was edited during the study" in inline_cli(*OWN, "--seeds", 1).stderr
    assert not list((tmp_path / "out/results").iterdir())


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_file_name_that_is_not_text_does_not_cost_the_tables(inline_cli, runs_made, tmp_path):
    (tmp_path / "l\udce9b.yaml").write_text("format_version: 1\nname: w")
    inline_cli("study", "--method", "pooled", "--world", "l\udce9b.yaml", "--out", "out")
    assert ",l?b.yaml," in (tmp_path / "out/study.csv").read_text()


def test_ctrl_c_keeps_the_finished_runs_and_says_how_to_go_on(
    hill, inline_cli, runs_made, monkeypatch, tmp_path
):
    def interrupted(self, text):
        if text.startswith("1 of"):
            raise KeyboardInterrupt

    monkeypatch.setattr("robotrl.ui.lines.LineOperator.say", interrupted)
    assert "To carry on: robotrl study --method hill.py:Hill" in inline_cli(*OWN).stderr
    assert len(list((tmp_path / "out/results").iterdir())) == 1


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (("--method", "lectur"), "Did you mean 'lecture'"),
        (("--method", "lecture", "--trials", 5), "cannot finish one iteration"),
        (("--method", "hill.py:Hill", "--step", "0,1"), "for the built-in methods"),
        (("--epsilon", 3), "out of range"),
        (("--world", "lab", "--world", "moon"), "no such world"),
        ([f"--step=0.{n}1" for n in range(20)], "40 variants"),
    ],
)
def test_bad_flags_are_refused_before_anything_is_written(hill, inline_cli, tmp_path, flags, cause):
    assert cause in inline_cli("study", *flags, "--out", "out").stderr
    assert not (tmp_path / "out").exists()


def test_a_users_folder_is_left_alone(hill, tmp_path):
    with pytest.raises(InputError, match="never overwritten"):
        command.study(Design(["pooled"]).recipes(), [0], tmp_path, Operator())
    assert list(tmp_path.iterdir()) == [hill]


def test_each_method_gets_only_the_settings_that_it_can_use(hill):
    own = f"{hill}:Hill"
    design = Design(["pooled", "Lecture", "lecture", own], [0.1, 0.2, 0.1], rehearse=500)
    assert [each.name for each in design.recipes()] == [
        "pooled, rehearsed, epsilon 0.1",
        "pooled, rehearsed, epsilon 0.2",
        "lecture, rehearsed, epsilon 0.1",
        "lecture, rehearsed, epsilon 0.2",
        f"{own}, rehearsed",
    ]


def test_variants_are_compared_seed_by_seed():
    study = study_of(a=[0.1, 0.2, 0.3], b=[0.12, 0.221, 0.319], c=[0.3, 0.1, 0.25])
    mean, (low, high) = study.variants[0].curve()[2]
    assert (low, mean, high) == pytest.approx((-0.0484, 0.2, 0.4484), abs=1e-4)  # t = 4.303
    assert [lead.verdict for lead in study.leads("lab")] == ["faster", *["not proven"] * 2]
    assert study.leads("lab")[1].interval[0] == pytest.approx(-0.2)  # all of the rival's speed
    assert study.variants[2].worst(SPEED).seed == 1


def test_where_less_is_better_the_worst_seed_has_the_most():
    study = study_of(OBJECTIVES["steadiness"], a=[3.0, 4.0], b=[1.0, 2.01])
    text = "\n".join(study_lines(study))
    assert "4.00 (1)" in text
    assert '"b" against "a": better, -2.' in text


def test_one_seed_draws_a_page_on_which_names_stay_text():
    page = render_study(study_of(**{"<i>$x$": [0.1], "b": [0.2]}))
    assert "<i>" not in page
    assert "&lt;i&gt;$x$" in page
    assert "One seed gives no interval" in page
