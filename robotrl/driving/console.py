"""`robotrl drive` at a terminal: who gives the commands, and what is shown."""

import math
import sys
from contextlib import ExitStack, closing
from pathlib import Path
from queue import SimpleQueue

from rich.console import Console

from robotrl.bench.operator import Operator
from robotrl.bench.progress_meter import ProgressMeter
from robotrl.driving.command import DriveState, load_gaits, open_drive
from robotrl.driving.control.script import Script, read_script
from robotrl.driving.ui.gamepad import Gamepad, load_sdl
from robotrl.driving.ui.keys import GEARS, Keys
from robotrl.driving.ui.view import DriveView
from robotrl.errors import InputError
from robotrl.gait.gait_set import Command
from robotrl.runs.bench import BenchSetup
from robotrl.ui.lines import LineOperator
from robotrl.ui.live.keys import reading_keys
from robotrl.ui.set_wording import reach_sentence
from robotrl.ui.text import flush_input


class _Messenger(LineOperator):
    """Prints messages or, while the view is up, shows them there."""

    view: DriveView | None = None

    def warn(self, text: str) -> None:
        if self.view:
            self.view.messages.append(text)
        else:
            super().warn(text)


def drive(
    setup: BenchSetup,
    name: str,
    console: Console,
    script_file: Path | None = None,
    by_gamepad: bool = False,
) -> DriveState:
    config, operator = setup.config, _Messenger(sys.stderr if console.stderr else sys.stdout)
    has_screen = console.file.isatty() and console.is_interactive
    has_keys = has_screen and operator.can_help
    if script_file and by_gamepad:
        raise InputError("--gamepad: a --script drives by itself. Leave one of them out.")
    if not (script_file or by_gamepad or has_keys):
        raise InputError("Driving by keys needs a terminal. Use one, or --script or --gamepad.")
    if by_gamepad:
        load_sdl()
    script = read_script(script_file) if script_file else None
    gait_set = load_gaits(setup, name, operator)
    for note in filter(None, (*script.notes, script.shortfall(gait_set)) if script else ()):
        operator.warn(note)
    pressed: SimpleQueue[str] = SimpleQueue()
    keys = Keys(pressed, gait_set)

    def hints() -> list[tuple[str, str]]:
        if script or by_gamepad:
            pad = [("left stick", "drive"), ("B", "quit")] * by_gamepad
            return [*pad, ("space" if has_keys else "^C", "quit")]
        held = ("arrows, wasd", "hold to drive"), (", .", "curve")
        gear = f"speed {keys.gear}/{GEARS}"
        return [*held, ("1-5", gear), ("space", "stop"), ("q", "quit")]

    def pad_command() -> Command | None:
        keys.watch()
        return pad()

    with ExitStack() as stack:
        if by_gamepad:
            pad = stack.enter_context(closing(Gamepad(gait_set, operator.warn)))
        drive_state = stack.enter_context(
            open_drive(setup, gait_set, operator, script is None, keys.watch)
        )
        if script:
            drive_state.check(script)
            if not (setup.yes or drive_state.drive.guard.robot.simulated):
                _await_go(script, drive_state, operator)
        if has_keys:
            stack.enter_context(reading_keys(console.file, pressed))
        if has_screen and (script is None or config.port or setup.gui):
            title = filter(
                None, (setup.family.body.name, (config.world or {}).get("name"), "drive")
            )
            view = DriveView(
                drive_state.drive, drive_state.odometry, " · ".join(title), drive_state.where, hints
            )
            view.messages.extend(drive_state.notices[-1:] or [reach_sentence(gait_set)])
            stack.enter_context(view.shown(console))
            operator.view = view
        stack.enter_context(drive_state.to_its_end())
        if script and operator.view:
            drive_state.play(script, keys.watch)
        elif script:
            _play_unseen(drive_state, script, keys)
        else:
            drive_state.steer(pad_command if by_gamepad else keys)
    return drive_state


def _play_unseen(drive_state: DriveState, script: Script, keys: Keys) -> None:
    meter, total_s = ProgressMeter(), sum(row.duration_s for row in script.rows)

    def watch() -> None:
        keys.watch()
        meter.show(f"Driven {drive_state.drive.driven_s:.0f} s of the script's {total_s:.0f}.")

    drive_state.play(script, watch)


def _await_go(script: Script, drive_state: DriveState, operator: Operator) -> None:
    if operator.can_help:
        flush_input()
    reach_m = math.ceil(10 * drive_state.reach_m(script)) / 10
    question = f"The script goes up to {reach_m:.1f} m from here. Is the way clear?"
    if (turns := script.most_turns(drive_state.drive.gait_set)) > 1:
        question += f" It also winds any cable up, by {turns:.1f} turns."
    if operator.ask(f"{question} (Enter to go)").lower() not in ("", "y", "yes", "g", "go"):
        raise InputError("That is no go-ahead, so nothing moved. --yes skips the question.")
