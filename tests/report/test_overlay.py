"""`robotrl report RUN RUN...`."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from robotrl.bench.journal import storage
from robotrl.bench.journal.records import BenchConfig
from robotrl.bench.journal.run import Run
from robotrl.bench.journal.specs import CompareSpec, Limit, MeasuredGait, TuneSpec, WalkSpec
from robotrl.bench.results import shifted_starts
from robotrl.gait.parameters import with_bounds
from robotrl.twin.world import load_world
from robotrl.ui.report.frame import Animation
from robotrl.ui.report.mismatches import mismatches
from tests.report.browser import evaluate
from tests.report.runs import add_trial, eventful_run, made_up_header
from tests.report.test_report import START, words
from tests.support import space_of

RELEASED = Path(__file__).parents[1] / "released"
LAB, BODY = load_world("lab").plain(), space_of("quad12").family.body
AWKWARD = "<b>Mon</b> $x$ " + "w" * 100


def store(run, folder):
    with storage.create(folder, run.header) as journal:
        for record in filter(None, [*run.trials, run.comparison]):
            journal.append(record)


def with_baseline(speeds_m_s, **header):
    run = Run(made_up_header(**header))
    for speed_m_s in speeds_m_s:
        add_trial(run, "baseline", speed_m_s=speed_m_s)
    return run


@pytest.mark.parametrize(
    ("changes", "warning"),
    [
        ({"robot": "bittle"}, 'The robots differ: quad12 in "a"; bittle in "b".'),
        ({"body": BODY.model_copy(update={"driver": "feetech"})}, "driver is feetech, not bridge"),
        ({"simulated": False}, "Simulated and real walks are mixed"),
        ({"config": BenchConfig(world=load_world("worn").plain())}, "The worlds differ"),
        ({"config": BenchConfig(world=LAB | {"friction": 0.1})}, "friction is 0.1"),
        ({"config": BenchConfig(world=LAB, engine="mujoco")}, "The engines differ"),
        ({"config": BenchConfig(world=LAB, measure="range")}, "The sensors differ"),
        ({"config": BenchConfig(world=LAB, walk_s=9)}, "The walk times differ"),
        ({"spec": TuneSpec(method="pooled", objective="left")}, "The objectives differ"),
        (
            {
                "spec": TuneSpec(
                    method="x", limits=[Limit(metric="power_w", relation="<=", bound=4)]
                )
            },
            'The limits differ: none in "a"; power_w<=4 in "b".',
        ),
        ({"start": START | {"duty": 0.5}}, "The starting gaits differ"),
        (
            {"parameters": with_bounds(space_of("quad12").parameters, {"duty": (0.5, 0.9)})},
            "duty is 0.5:0.9",
        ),
    ],
)
def test_each_difference_gets_one_warning(changes, warning):
    (told,) = mismatches({"a": Run(made_up_header()), "b": Run(made_up_header(**changes))})
    assert warning in told


def test_another_method_seed_or_label_is_no_mismatch():
    other = {"spec": TuneSpec(method="pooled", label="b"), "config": BenchConfig(world=LAB, seed=1)}
    runs = with_baseline([0.1, 0.11, 0.09]), with_baseline([0.1, 0.12, 0.1], **other)
    assert mismatches(dict(zip("ab", runs, strict=True))) == []


def test_the_bounds_that_a_classic_rule_sets_for_itself_are_no_mismatch():
    narrow = with_bounds(space_of("quad12").parameters, {"rear_phase": (0.4, 0.6)})
    lecture, pooled = (TuneSpec(method=name) for name in ("lecture", "pooled"))
    narrowed = Run(made_up_header(spec=lecture, parameters=narrow))
    assert not mismatches({"a": narrowed, "b": Run(made_up_header(spec=pooled))})
    assert mismatches({"a": narrowed, "b": Run(made_up_header(spec=lecture))})


def test_baselines_warn_of_a_shift_and_seldom_of_noise():
    rng = np.random.default_rng(0)

    def alarms(later_m_s):
        days = (rng.normal([[0.1], [later_m_s]], 0.005, (2, 6)) for _ in range(100))
        return sum(bool(shifted_starts(list(map(with_baseline, pair)))) for pair in days)

    assert alarms(0.1) <= 3
    assert alarms(0.08) >= 95
    (told,) = mismatches({"a": with_baseline([0.1] * 3), "b": with_baseline([0.08] * 3)})
    assert '0.100 m/s in "a"; 0.080 m/s in "b". That suggests another floor or battery' in told


def test_every_kind_of_run_goes_on_one_page_that_fits_a_phone(inline_cli, tmp_path):
    table, gait = MeasuredGait(name="old.csv"), MeasuredGait(name="new.yaml", parameters=START)
    store(eventful_run(spec=TuneSpec(method="pooled", label=AWKWARD)), tmp_path / "my run")
    store(with_baseline([0.2, 0.4], spec=WalkSpec(gaits=[table])), tmp_path / "walked")
    store(Run(made_up_header(spec=CompareSpec(gaits=[table, gait]))), tmp_path / "compared")
    old = [
        shutil.copytree(RELEASED / name, tmp_path / name).name for name in ("steering", "bittle")
    ]
    before = sorted(tmp_path.glob("*/*"))
    done = inline_cli("report", "my run", "walked", "compared", *old, "my run")
    page = (tmp_path / "side-by-side.html").read_text("utf-8")
    text = words(page)
    assert f"{AWKWARD} (run 6)" in text and "<b>Mon" not in page
    assert "pooled 39 1 0.085 m/s 0.170 m/s faster The speed is" in text
    assert "a gain of +0.068 to +0.102 m/s" in text
    assert "walk 2 0 0.300 m/s old.csv" in text
    assert "straighter The drift is" in text and "a cut of +5.7 to +12.1 deg" in text
    assert 'id="curves"' in page and "so all are drawn by their speed" in text
    assert "The robots differ" in text and "Warning: The robots differ" in done.stdout
    assert "robotrl compare 'my run' old.csv --robot quad12" in done.stdout
    assert text.endswith("robotrl compare 'my run' bittle --robot quad12")
    assert sorted(tmp_path.glob("*/*")) == before
    overflow = "document.documentElement.scrollWidth - document.documentElement.clientWidth"
    assert evaluate(page, overflow, tmp_path, width_px=360) == 0


@pytest.mark.parametrize("runs", [["run"], ["run", "run"]])
def test_only_an_unedited_page_of_robotrls_is_replaced(inline_cli, tmp_path, monkeypatch, runs):
    monkeypatch.setattr("robotrl.ui.report.page._figures", lambda *_: {})
    monkeypatch.setattr("robotrl.runs.report.animate", lambda _: Animation("lab", 0.04, []))
    store(Run(made_up_header()), tmp_path / "run")
    page = tmp_path / "page.html"
    assert [inline_cli("report", *runs, "--out", page).returncode for _ in range(2)] == [0, 0]
    assert not (tmp_path / "run" / "report.html").exists()
    page.write_bytes(edited := page.read_bytes().replace(b"<h1>", b"<h1>My "))
    for out in (page, "run", "run/journal.jsonl"):
        assert "is never overwritten" in inline_cli("report", *runs, "--out", out).stderr
    assert page.read_bytes() == edited


def test_with_no_name_the_page_takes_an_unused_one(inline_cli, tmp_path):
    store(Run(made_up_header()), tmp_path / "run")
    (tmp_path / "side-by-side.html").write_text("mine")
    done = inline_cli("report", "run", "run")
    assert "Wrote side-by-side-2.html" in done.stdout and "Warning" not in done.stdout
    assert "one and the same gait" in done.stdout
    assert (tmp_path / "side-by-side.html").read_text() == "mine"
