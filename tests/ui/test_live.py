import io
import os
import re
import select
import subprocess
import sys
import termios
import time
from contextlib import nullcontext

import numpy as np
import pytest
from rich.console import Console

from robotrl.bench.journal import storage
from robotrl.bench.journal.run import Run
from robotrl.bench.measure.distances import ask_reading
from robotrl.bench.operator import Order
from robotrl.bench.results import current_gait_values
from robotrl.body.description import load_body
from robotrl.errors import Fell, VoidTrial
from robotrl.hal.robot import Progress, Stage, Telemetry
from robotrl.ui.live.operator import LiveOperator
from robotrl.ui.live.view import Status, View
from robotrl.ui.text import wrapped
from tests.support import Script, short_run
from tests.ui.classic import Hill


@pytest.fixture(scope="module")
def run():
    body = load_body("quad12").model_copy(update={"name": "[red]<b>x</b>"})
    return short_run(Script(orders={6: Order.FELL}), robot=body, trials=6)


def screen(run, width, height):
    console = Console(file=io.StringIO(), width=width, height=height)
    console.print(View(run, Status(prompt="How far? \x1b[2J")))
    return console.file.getvalue()


@pytest.mark.parametrize("size", [(80, 24), (81, 25), (120, 40), (250, 70)])
def test_the_view_fills_the_window_and_shows_everything(run, size):
    text = screen(run, *size)
    lines = text.splitlines()
    assert len(lines) == size[1] and max(map(len, lines)) == size[0]
    best_m_s = max(trial.long_walk_m_s for trial in run.trials)
    for words in ("[red]<b>x</b>", "SIMULATED", "lift bias", "gradient", f"{best_m_s:.3f} m/s"):
        assert words in text
    assert text.count("×") - 1 == run.falls > 0  # one is the legend's
    assert "\x1b" not in text and "…" not in text


def test_one_counter_numbers_the_trials_and_a_nudge_is_shown_with_its_own_result(run):
    searching = Run(run.header)
    for trial in run.trials[:8]:
        searching.apply(trial)
    text = screen(searching, 80, 24)
    assert "8 of 13 trials" in text and "iteration" not in text
    assert f"trial 8's nudge gave {run.trials[7].speed_m_s:.3f} m/s" in text
    moves = run.trials[7].proposal.moves
    label, move = max(
        [("period", moves[0]), ("duty", moves[1]), ("stride", moves[2])],
        key=lambda each: abs(each[1]),
    )
    assert re.search(rf"{label} .* {re.escape(f'{move:+.0%}')}", text)


@pytest.mark.parametrize("size", [(80, 24), (100, 30), (160, 50)])
@pytest.mark.parametrize(
    ("method", "objective"),
    [("lecture", "speed"), ("kohl-stone", "steadiness"), ("lecture", "a:b")],
)
def test_a_classic_runs_table_is_never_cut_off(size, method, objective):
    hill = Hill(method, 60, objective, robot="hexapod", label="Monday's second group " * 3)
    for trials in (2, 7, 8, 3, 15, 10):
        text = screen(hill.walk(trials).run, *size)
        lines = text.splitlines()
        assert len(lines) == size[1] and max(map(len, lines)) == size[0] and "…" not in text
        assert "lift bias" in text and method in text and "How far?" in text


def test_the_lectures_table_fills_in_and_names_the_parameter_being_nudged():
    hill = Hill().walk(9)
    text = screen(hill.run, 80, 24)
    name = re.search(r"now nudging ([a-z ]+) ", text)[1]
    assert f"▸{name}" in text and len(re.findall(r"[+-]0\.150 0\.\d{5} +[+-]0\.\d{4}", text)) == 5
    moves = hill.walk().run.trials[-1].proposal.moves
    (nudged,) = (each for each, move in zip(hill.run.space.names, moves, strict=True) if move)
    assert nudged.startswith(name.replace(" ", "_"))
    text = screen(hill.walk(7).run, 80, 24)
    new_theta = hill.run.trials[-1].proposal.centre[0]
    assert re.search(rf"period .* {new_theta:.3f}", text) and "walking the new θ" in text


@pytest.mark.parametrize("objective", ["speed", "steadiness", "a:b"])
def test_ticks_are_round_and_the_current_gait_has_a_line(objective):
    text = screen(Hill(objective=objective).walk(40).run, 100, 30)
    steps = np.diff([float(tick) for tick in re.findall(r"^ *(\S+)┤", text, re.MULTILINE)])
    assert steps == pytest.approx(steps[0]) and f"{-steps[0]:e}".startswith(("1.0", "2.0", "5.0"))
    assert "─current" in text and re.search(r"^.{5}[│┤].{,24}[─╯╮╭╰]", text, re.MULTILINE)


def test_the_current_gaits_line_is_the_mean_of_that_gaits_own_walks():
    run = Hill().walk(23).run
    walks = [trial.speed_m_s for trial in run.trials if trial.gait == run.gait]
    assert run.gait != run.header.start and len(walks) > 1
    assert current_gait_values(run)[23] == pytest.approx(np.mean(walks))


def test_an_error_clears_once_it_has_been_answered(monkeypatch):
    monkeypatch.setattr("robotrl.ui.live.operator.reading_keys", lambda *_: nullcontext())
    operator = LiveOperator(Console(file=io.StringIO()), has_keys=True)
    messages, asked, ask = operator._status.messages, [], operator.ask
    operator.ask = lambda question: asked.append(messages.texts) or ask(question)
    for key in "abc\n900\n20\n":
        operator._keys.put(key)
    with operator.attending(Hill().run):
        messages.say("The twin walked 20 cm.")
        assert ask_reading(operator, "How far?", 1.0).ahead_m == 0.2
        assert [[text[:8] for text in texts] for texts in asked] == [
            ["The twin"],
            ["The twin", "'abc' is"],
            ["The twin", "900 cm i"],
        ]
        operator.show()
        assert messages.texts == []


def test_a_terminal_gets_sentences_broken_between_words_and_commands_whole():
    sentence = "Verdict: not proven. The gain is -0.019 to +0.006 m/s."
    command = "robotrl resume runs/monday --port /dev/ttyUSB0"
    keyboard, terminal = os.openpty()
    termios.tcsetwinsize(terminal, (24, 36))
    with os.fdopen(keyboard), os.fdopen(terminal, "w") as stream:
        lines = wrapped(f"{sentence}\nTo carry on: {command}", stream).splitlines()
    assert lines[:2] == ["Verdict: not proven. The gain is", "-0.019 to +0.006 m/s."]
    assert lines[2:] == ["To carry on:", f"  {command}"]
    assert wrapped(sentence, io.StringIO()) == sentence


@pytest.mark.parametrize("size", [(60, 20), (20, 8), (5, 2)])
def test_a_small_window_is_cropped(run, size):
    for each in (run, Hill().walk(9).run):
        assert max(map(len, screen(each, *size).splitlines())) <= size[0]


@pytest.mark.parametrize(("key", "ending"), [(" ", VoidTrial), ("r", VoidTrial), ("F", Fell)])
def test_one_key_stops_a_walk_and_an_early_go_is_forgotten(key, ending):
    operator = LiveOperator(Console(file=io.StringIO()), has_keys=True)
    for pressed in ("g", key, "g", "b"):
        operator._keys.put(pressed)
    with pytest.raises(ending):
        operator.watch(Progress(Telemetry(0), Stage.STEADY, 0, 0))
    assert operator.order("Ready?") is Order.BATTERY


def test_an_afternoon_of_keys_in_a_real_terminal(tmp_path):
    keyboard, terminal = os.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    arguments = "tune --method lecture --measure tape --walk-time 1 --check-pairs 2 --out run"
    process = subprocess.Popen(
        [sys.executable, "-m", "robotrl", *arguments.split()],
        stdin=terminal,
        stdout=terminal,
        stderr=terminal,
        cwd=tmp_path,
        env=os.environ | {"TERM": "xterm-256color"},
    )

    def expect(words):
        shown, deadline = b"", time.monotonic() + 120
        while words not in shown:
            assert time.monotonic() < deadline, shown[-3000:].decode(errors="replace")
            if select.select([keyboard], [], [], 1)[0]:
                shown += os.read(keyboard, 65536)

    try:
        for keys in ("12\rp", "c", "1\r", "13,5 cx\x7fm\r", "g", "fell\rq", *["9\r", "9\r"] * 2):
            expect(b"\a")  # the bell rings whenever a person is needed
            os.write(keyboard, keys.encode())
        expect(b"Verdict: not proven")
        assert process.wait(60) == 0
    finally:
        process.kill()
    run = storage.Reader(tmp_path / "run").run
    assert run.corrected == [1]
    assert run.trials[0].speed_m_s == pytest.approx(0.135 / run.trials[0].stride_time_s, rel=1e-4)
    assert [trial.outcome for trial in run.trials] == ["walked", "fell"] + ["walked"] * 4
    assert termios.tcgetattr(terminal)[3] & termios.ECHO
