import csv
import json
import os
import resource
import signal
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from robotrl.bench.journal import storage
from robotrl.cli.main import COMMANDS, app
from robotrl.errors import InputError
from tests.support import short_run

ROBOTRL = [sys.executable, "-m", "robotrl"]
SHORT = ["--method", "kohl-stone", "--walk-time", "1", "--check-pairs", "3"]


@pytest.mark.slow
def test_tune_hands_over_a_faster_gait_that_walks_again(cli, inline_cli, tmp_path):
    done = cli("tune", "--trials", 12, "--walk-time", 1, "--json")
    result, folder = json.loads(done.stdout), tmp_path / "runs/quad12-001"
    assert (result["trials"], result["verdict"], result["simulated"]) == (12, "faster", True)
    assert result["engine"] == os.environ["ROBOTRL_ENGINE"]
    low, high = result["gain_interval_m_s"]
    assert 0 < low < result["tuned_speed_m_s"] - result["start_speed_m_s"] < high
    assert "pybullet" not in done.stderr and "argv" not in done.stderr and "\x1b" not in done.stderr
    rows = list(csv.DictReader((folder / "trials.csv").read_text().splitlines()))
    assert [row["phase"] for row in rows].count("search") == 12
    assert set(result["gait"]) < set(rows[0])
    assert (folder / "report.html").exists()

    walked = json.loads(inline_cli("walk", folder / "gait.yaml", "--repeats", 2, "--json").stdout)
    assert walked["speed_m_s"] == pytest.approx(result["tuned_speed_m_s"], rel=0.2)
    assert (len(walked["speeds_m_s"]), walked["falls"]) == (2, 0)
    assert (
        json.loads(inline_cli("compare", folder, "start", "--walk-time", 1, "--json").stdout)[
            "verdict"
        ]
        == "slower"
    )
    assert "Verdict: faster" in inline_cli("watch", folder).stdout


def test_ctrl_c_kill_and_a_full_disk_lose_nothing(inline_cli, tmp_path, no_report):
    def stopped_at(trial, ending, *arguments):
        with subprocess.Popen(
            [*ROBOTRL, *arguments], cwd=tmp_path, stdout=subprocess.PIPE, text=True
        ) as process:
            next(line for line in process.stdout if line.startswith(f"Trial {trial} "))
            process.send_signal(ending)
            process.stdout.read()
        assert len(storage.Reader(tmp_path / "run").run.trials) >= trial
        return process.returncode

    assert stopped_at(2, signal.SIGINT, "tune", *SHORT, "--trials", "16", "--out", "run") == 130
    room = (tmp_path / "run" / storage.NAME).stat().st_size + 2000
    full = subprocess.run(
        [*ROBOTRL, "resume", tmp_path / "run"],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    )
    assert full.returncode == 2
    assert "Free some space" in full.stderr and "Traceback" not in full.stderr
    seen = len(storage.Reader(tmp_path / "run").run.trials)
    assert stopped_at(seen + 2, signal.SIGKILL, "resume", "run") == -signal.SIGKILL
    resumed = json.loads(inline_cli("resume", "run", "--json").stdout)
    assert resumed["gait"] == short_run(method="kohl-stone", trials=16).gait


def test_distances_can_be_piped_in(cli, inline_cli):
    taped = "walk", "start", "--measure", "tape", "--repeats", 2, "--json"
    first, second = json.loads(cli(*taped, stdin="20\n0,3 m\n").stdout)["speeds_m_s"]
    assert second == pytest.approx(1.5 * first, rel=1e-3)
    refused = inline_cli(*taped, stdin="x\n20\n0,3 m\n")
    assert (refused.returncode, refused.stdout) == (2, "") and "not a distance" in refused.stderr
    ended = inline_cli(*taped)
    assert ended.returncode == 2 and "input ended" in ended.stderr


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("tune --robot quad21", "mean 'quad12'"),
        ("tune --method lecure", "mean 'lecture'"),
        ("tune --method lecture --trials 12", "Give 13 or more"),
        ("tune --method kohl-stone --trials 14", "Give 15 or more"),
        ("tune --trials 0", "--trials: 0 is out of range"),
        ("tune --epsilon 0,9", "--epsilon: 0.9 is out of range"),
        ("tune --seed -1", "--seed"),
        ("tune --measure tap", "mean 'tape'"),
        ("tune --robot bittle --measure range", "no range sensor"),
        ("tune --measure stopwatch", "needs a terminal"),
        ("tune --port nowhere --world lab", "--world"),
        ("tune --runway 0.2 --start missing.yaml", "no such file"),
        ("walk skill:trF", "built-in skills"),
        ("compare start start --repeats 1", "--repeats"),
        ("resume nowhere", "no such folder"),
        ("resume .", "holds no journal"),
        ("tune --runway 0,1", "--runway: 0.1 is out of range"),
        ("watch nowhere", "cannot be read"),
    ],
)
def test_bad_input_is_refused_before_anything_is_made(tmp_path, monkeypatch, arguments, words):
    monkeypatch.chdir(tmp_path)
    error = CliRunner().invoke(app, arguments).exception
    assert isinstance(error, InputError) and words in str(error)
    assert not list(tmp_path.iterdir())


def test_help_imports_nothing_heavy():
    script = "import sys, robotrl.cli.main; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"numpy", "pydantic", "pybullet", "mujoco", "rich", "serial"} & set(modules)


def test_help_gives_each_command_one_whole_line_under_its_job(inline_cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    blocks = [block.splitlines() for block in inline_cli("--help").stdout.split("\n\n")]
    for job, commands in COMMANDS.items():
        (lines,) = [lines for heading, *lines in blocks if heading == f"{job}:"]
        assert [line.split()[0] for line in lines] == [each.split(":")[1] for each in commands]
        assert all(line.endswith(".") and "..." not in line for line in lines)


def test_a_commands_own_flags_stand_apart_from_the_benchs(inline_cli):
    own, bench = inline_cli("tune", "--help").stdout.split("The bench:")
    assert "--trials" in own and "--port" not in own and "--port" in bench
    assert "The twin:" not in inline_cli("twin", "--help").stdout  # it has few
