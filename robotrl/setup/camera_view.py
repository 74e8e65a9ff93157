"""Shows what the camera sees during its set-up."""

import math
from collections.abc import Callable
from typing import Any

from rich.console import Console, Group
from rich.live import Live
from rich.text import Text

from robotrl.bench.measure.camera.check import CameraCheck
from robotrl.bench.measure.camera.picture import annotated, as_ansi
from robotrl.bench.measure.camera.recording import RecordedWalk
from robotrl.bench.measure.camera.setup import CameraSetup, is_live

_TEXT_ROWS = 8


def check_until_ready(run_check: Callable[[], CameraCheck], setup: CameraSetup) -> CameraCheck:
    """On a terminal, keep showing a live camera's view while the user aims it."""
    console, check = Console(), run_check()
    if not (console.file.isatty() and console.is_interactive):
        return check
    with Live(console=console, auto_refresh=False, transient=True) as live:
        while check.problems and is_live(setup.source):
            advice = "\n".join(f"- {problem}" for problem in check.problems)
            waiting = Text(f"{advice}\nStill looking. Ctrl-C gives up.")
            live.update(Group(_view(check, setup, console), waiting), refresh=True)
            check = run_check()
    console.print(_view(check, setup, console))
    return check


def check_lines(check: CameraCheck) -> list[str]:
    height, width = check.survey.image.shape
    sees = f"The picture is {width} x {height}"
    if check.frames_per_s is not None:
        sees += f", at {check.frames_per_s:.0f} frames a second"
    if check.survey.view:
        sees += f", {math.degrees(check.survey.view.tilt_rad):.0f} deg from straight down"
    lines = [f"{sees}."]
    if robot := check.robot:
        lines += [
            f"The robot is {robot.x_m:.2f} m from the start end and {abs(robot.y_m):.2f} m "
            f"{_side(robot.y_m)} of the centre line.",
            f"It faces {abs(math.degrees(robot.heading_rad)):.0f} deg {_side(robot.heading_rad)} "
            "of the far end. If it does not, turn its marker's FRONT.",
        ]
    return lines + [_walk_line(walk) for walk in check.walks]


def check_facts(check: CameraCheck) -> dict[str, Any]:
    robot = check.robot and {
        "x_m": round(check.robot.x_m, 3),
        "y_m": round(check.robot.y_m, 3),
        "heading_deg": round(math.degrees(check.robot.heading_rad), 1),
    }
    return {
        "ready": not check.problems,
        "problems": check.problems,
        "frames_per_s": check.frames_per_s and round(check.frames_per_s, 1),
        "robot": robot,
        "walks": [_walk_facts(walk) for walk in check.walks],
    }


def _walk_facts(walk: RecordedWalk) -> dict[str, float | None]:
    seen = walk.measurement
    return {
        "start_s": round(walk.start_s, 2),
        "end_s": round(walk.end_s, 2),
        "speed_m_s": round(seen.speed_m_s, 4) if seen else None,
        "heading_drift_deg": round(math.degrees(seen.heading_drift_rad or 0), 1) if seen else None,
    }


def _walk_line(walk: RecordedWalk) -> str:
    when = f"Walk from {walk.start_s:.1f} to {walk.end_s:.1f} s"
    if not (seen := walk.measurement):
        return f"{when}: void, since the marker is seen too little."
    turn_deg = math.degrees(seen.heading_drift_rad or 0)
    return f"{when}: {seen.speed_m_s:.3f} m/s, turning {abs(turn_deg):.0f} deg {_side(turn_deg)}."


def _side(leftwards: float) -> str:
    return "left" if leftwards >= 0 else "right"


def _view(check: CameraCheck, setup: CameraSetup, console: Console) -> Text:
    if console.no_color or console.color_system is None:
        return Text("This terminal shows no colour: --picture FILE saves the view.")
    height, width = check.survey.image.shape
    fitting = 2 * max(console.height - _TEXT_ROWS, 4) * width // height
    return Text.from_ansi(as_ansi(annotated(check.survey, setup), min(console.width, fitting)))
