import errno
import html
import math
import os
import re
from xml.etree import ElementTree

import pytest

from robotrl.bench.journal import storage
from robotrl.bench.journal.records import BenchConfig, Comparison
from robotrl.bench.journal.run import Run
from robotrl.bench.journal.specs import SteerSpec
from robotrl.bench.objectives import METRICS
from robotrl.body.description import load_body
from robotrl.errors import InputError
from robotrl.files.outputs import Outputs
from robotrl.gait.reflex import Reflex
from robotrl.runs.report import animate, write_report
from robotrl.ui.report.frame import Animation
from robotrl.ui.report.page import render
from tests.export.robots import name_awkwardly, robot_file
from tests.report.browser import evaluate
from tests.report.runs import add_trial, eventful_run, made_up_header
from tests.support import BRISK, short_run, space_of

NO_ANIMATION = Animation("lab", 0.04, [])
_INSPECT = """(() => {
  const slider = document.querySelector(".controls [type=range]");
  const pictures = (time) => {
    slider.value = time;
    slider.dispatchEvent(new Event("input"));
    return [...document.querySelectorAll("canvas")].map((canvas) => canvas.toDataURL());
  };
  return {
    pictures: new Set([...pictures(0), ...pictures(slider.max)]).size,
    walked: [...document.querySelectorAll(".lane output")].map((o) => parseFloat(o.value)),
    overflow: document.documentElement.scrollWidth - document.documentElement.clientWidth,
    width: innerWidth,
    title: document.querySelector("h1").textContent,
    fetched: performance.getEntriesByType("resource").length,
  };
})()"""

START = space_of("quad12").start


def words(page):
    """What a reader sees."""
    visible = re.sub(r"(?s)<(script|style)\b.*?</\1>", "", page)
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", visible)).split())


def labels(drawing):
    return [
        "".join(text.itertext()) for text in ElementTree.fromstring(drawing).findall(".//{*}text")
    ]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """On a real robot, with awkward names."""
    robot = robot_file(tmp_path_factory.mktemp("robot") / "robot.yaml", name_awkwardly)
    config = BenchConfig(port="<i>COM3", measure="tape", runway_m=1.5)
    return eventful_run(body=load_body(robot), simulated=False, config=config)


@pytest.fixture(scope="module")
def animation(run):
    return animate(run)


@pytest.fixture(scope="module")
def report(run, animation):
    return render(run, animation)


@pytest.mark.parametrize(
    "expected",
    [
        "Verdict: faster",
        "+0.068 to +0.102 m/s",
        "1.00 body lengths/s",
        "0.170 m/s 1.00 body lengths/s",
        "REAL ROBOT Measured by tape, on <i>COM3",
        "47 attempts took 4.7 robot minutes: 44 walked, 1 fell, 1 rejected without moving, 1 void",
        f"stride_m {START['stride_m']:.4f} {START['stride_m'] + 0.0154:.4f}",
        "stride_m gave about 0.08",
        "The worst was left_back_knee, at 5.7°",
        "The baseline is <i>noisy</i>.",
        "Trial 9 Fell: tilted by 40 deg",
        "Trial 13 Rejected without moving: <b>x</b> is out of reach",
        "Trial 17 Void, so not scored: The link was lost.",
        "Trial 24 Corrected by the operator",
        "Trial 24 The battery was swapped",
        "Runway 1.5 m",
    ],
)
def test_the_page_says(report, expected):
    assert expected in words(report.html)


def test_one_figure_shows_the_trials_and_their_progress(report):
    assert "progress" in labels(report.figures["trials"])


def test_only_parameters_that_mattered_are_named(report):
    assert set(labels(report.figures["influence"])) & START.keys() == {"stride_m"}
    assert "cannot tell" not in words(report.html)


def test_a_gain_that_is_not_proven_is_not_shared_out():
    run = eventful_run()
    run.apply(run.comparison.model_copy(update={"verdict": "not proven"}))
    assert "mattered" not in words(render(run, NO_ANIMATION).html)


def test_the_tuned_speed_is_one_number():
    run = eventful_run(searches=2)
    metrics = dict.fromkeys(METRICS, 0.171)  # as measured, before the allowance for veer
    run.apply(run.comparison.model_copy(update={"metrics": (metrics, metrics)}))
    text = words(render(run, NO_ANIMATION).html)
    assert "0.170 m/s" in text and "sway 0.17 deg" in text
    assert "0.171 m/s" not in text


def test_a_real_robot_is_not_called_simulated(report):
    assert "SIMULATED" not in report.html


def test_figures_mark_what_happened_and_keep_names_as_text(report):
    assert {"fell", "void", "rejected", "battery swap"} <= set(labels(report.figures["trials"]))
    assert {"<b>x</b>", "[red]", "=1+1", "$x$"} <= set(labels(report.figures["footfall"]))
    assert {"*/", "</script>", "膝"} <= set(labels(report.figures["tracking"]))
    assert "<b>x" not in report.html
    apart = [name for name, drawing in report.figures.items() if drawing not in report.html]
    assert not apart


def test_the_page_refers_to_nothing_outside_itself(report):
    links = re.findall(r'(?:href="|src="|url\(|@import)\s*([^")]*)', report.html)
    assert links
    assert all(link.startswith(("#", "data:")) for link in links)


def test_chromium_animates_both_gaits_and_fits_a_phone(report, animation, tmp_path):
    seen = evaluate(report.html, _INSPECT, tmp_path, width_px=360)
    paths_mm = [[frame.position_mm[0] for frame in each.frames] for each in animation.replays]
    ends_m = [(path[-1] - path[0]) / 1000 for path in paths_mm]
    assert seen.pop("walked") == pytest.approx(ends_m, abs=0.01)
    assert ends_m[1] > 0.15
    title = "<b>x</b> */ =1+1 · lecture"
    assert seen == {"pictures": 4, "overflow": 0, "width": 360, "title": title, "fetched": 0}


def test_a_finished_run_leaves_its_report_and_figures(tmp_path):
    run = short_run(folder=tmp_path / "run", trials=1)
    text = words((tmp_path / "run" / "report.html").read_text("utf-8"))
    assert f"Verdict: {run.comparison.verdict}" in text
    assert "SIMULATED" in text
    assert "mattered" not in text
    figures = {path.stem: path for path in (tmp_path / "run" / "figures").glob("*.svg")}
    assert figures.keys() == {"check", "trials", "foot-paths", "footfall", "power"}
    assert all(labels(path.read_text("utf-8")) for path in figures.values())


def test_the_command_reports_on_a_run_that_is_still_open_and_has_no_trial(inline_cli, tmp_path):
    with storage.create(tmp_path / "run", made_up_header()):
        assert inline_cli("report", "run/journal.jsonl").returncode == 0
    text = words((tmp_path / "run" / "report.html").read_text("utf-8"))
    assert "Verdict: not proven This run is unfinished" in text


def test_a_gait_that_cannot_be_walked_is_not_animated():
    header = made_up_header()
    run = Run(header.model_copy(update={"start": header.start | {"front_height_m": 0.5}}))
    replay = animate(run).replays[0]
    assert not replay.frames
    assert replay.trouble.startswith("cannot be walked")


def test_a_steering_run_shows_drift_weights_and_the_reflex_at_work():
    veering = START | BRISK | {"skew": 0.15}
    reflex = Reflex(heading_m_per_rad=-0.06)
    training = SteerSpec(correction_m_per_rad=0.06, randomised=True)
    run = Run(made_up_header(spec=training, start=veering))
    for side in (0, 1, 1, 0):
        steering = {"reflex": reflex, "heading_drift_rad": 0.1} if side else {}
        add_trial(run, "check", side=side, speed_m_s=0.1, **{"heading_drift_rad": 0.5} | steering)
    run.apply(
        Comparison(
            pairs=2,
            speeds_m_s=(0.1, 0.1),
            falls=(0, 0),
            gain_interval_m_s=(-0.01, 0.01),
            verdict="straighter",
            values=(math.degrees(0.5), math.degrees(0.1)),
            gain_interval=(20, 26),
        )
    )
    animation = animate(run)
    veered, steered = (abs(replay.frames[-1].attitude_mrad[2]) for replay in animation.replays)
    assert steered < veered / 2
    text = words(render(run, animation).html)
    assert "Verdict: straighter The drift is 5.7 deg against 28.6." in text
    assert "a cut of +20.0 to +26.0 deg" in text
    assert "heading_m_per_rad -0.06000" in text
    assert "drift (deg)" in text


def test_ten_thousand_trials_make_a_small_page():
    report = render(eventful_run(10_000), NO_ANIMATION)
    assert len(report.html) < 600_000
    assert "the last 400 of 10007" in report.html


def test_a_full_disk_is_a_clean_error_that_keeps_the_old_report(run, report, tmp_path, monkeypatch):
    def fsync(_descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    outputs = Outputs(tmp_path, print)
    outputs.write(tmp_path / "report.html", "old")
    monkeypatch.setattr("robotrl.runs.report.render", lambda *_: report)
    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(InputError, match=r"report\.html: cannot be written: No space left"):
        write_report(run, tmp_path, outputs)
    assert [path.read_text() for path in tmp_path.glob("*report*")] == ["old"]
