"""Someone who follows a guide, in an empty folder, with a served twin for a robot."""

import io
import os
import re
import select
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest

from robotrl.body.description import load_body
from robotrl.cli.main import main
from tests.docs import rules
from tests.docs.pages import SHELLS, blocks, commands, is_robotrl, lines
from tests.setup import workshop

ROBOTRL = [sys.executable, "-m", "robotrl"]
_PATIENCE_S = 300
_FILE = re.compile(r"`([\w-]+\.(?:py|csv|yaml))`")


def steps(page):
    """Each command as words, and each (file, text) that the page says to save."""
    paragraph = ""
    for block in blocks(page):
        if block.type == "inline":
            paragraph = block.content
        elif block.type in ("fence", "code_block"):
            if block.info in SHELLS:
                found = (words for line in lines(block.content) for words in commands(line))
                yield from filter(rules.is_run, found)
            elif re.search(r"\bsave", paragraph, re.I) and (files := _FILE.findall(paragraph)):
                yield Path(files[-1]), block.content


class Screen(io.StringIO):
    def reconfigure(self, **_):
        pass


class Calibrator(workshop.Person, Screen):
    """Is the screen too, since it reads the whole of each instruction."""


class Keyboard:
    """Passes for a terminal, so that commands ask what they would ask a person."""

    def __init__(self, terminal, readline):
        self.fileno, self.isatty, self.readline = lambda: terminal, lambda: True, readline


class Reader(ExitStack):
    """Works in the current folder. Leaving the block stops any twin that was served."""

    def __init__(self):
        super().__init__()
        self.transcript = ""
        self._link, self._twin_log = None, Path("twin.log")
        self._keys, self._terminal = os.openpty()
        self.callback(os.close, self._keys)
        self.callback(os.close, self._terminal)

    def follow(self, page):
        todo = list(steps(page))
        for step, following in zip(todo, [*todo[1:], []], strict=True):
            if isinstance(step, tuple):
                step[0].write_text(step[1], "utf-8")
            elif is_robotrl(step):
                is_resumed = following[1:2] == ["resume"] and "--trials" not in following
                self._robotrl(rules.adapted(step[1:]), is_resumed and "--port" in step)
            else:
                assert step[0] in ("python", "python3"), f"{step}: is not in rules.NOT_RUN"
                subprocess.run([sys.executable, *step[1:]], check=True, timeout=_PATIENCE_S)

    def _robotrl(self, arguments, is_interrupted):
        name, robot = arguments[0], rules.value_of("--robot", arguments, "quad12")
        if name == "twin":
            return self._serve(arguments)
        if name == "calibrate":
            return self._calibrate(arguments, robot)
        if "--port" in arguments:
            if not self._link:
                self._serve(rules.adapted(["twin", "--robot", robot, "--link", "link"]))
            arguments = rules.with_value(arguments, "--port", self._link)
        if name == "drive" and "--script" not in arguments:
            return self._drive_by_keys(arguments)
        screen, walks = Screen(), []

        def answer(_limit):
            question = " ".join(screen.getvalue()[-300:].split())
            if re.search(r"type the distance[^:]*:$", question):
                walks.append(typed := self._tape(screen))
                if is_interrupted and len(walks) > rules.WALKS_BEFORE_CTRL_C:
                    raise KeyboardInterrupt
            else:
                known = (
                    a for ending, a in rules.TYPED.items() if re.search(f"{ending}$", question)
                )
                typed = next(known, None)
                assert typed is not None, f"rules.TYPED has no answer to: {question}"
            screen.write(f"{typed}\n")
            return f"{typed}\n"

        return self._run(arguments, screen, answer, 130 if is_interrupted else 0)

    def _run(self, arguments, screen, answer, status=0):
        """Runs a command in this process, which saves seconds of importing."""
        with pytest.MonkeyPatch.context() as patch, pytest.raises(SystemExit) as ending:
            patch.setattr(sys, "argv", ["robotrl", *arguments])
            patch.setattr(sys, "stdin", Keyboard(self._terminal, answer))
            patch.setattr(sys, "stdout", screen)
            patch.setattr(sys, "stderr", screen)
            main()
        self._note(arguments, screen.getvalue())
        assert ending.value.code == status, screen.getvalue()[-1000:]

    def _note(self, arguments, output):
        print(entry := f"$ robotrl {' '.join(arguments)}\n{output}")
        self.transcript += entry

    def _tape(self, screen):
        """Reads off the last walk, as a dry run or else the served twin tells it."""
        if told := re.findall(r"The twin walked (\S+) cm(.*)\.", screen.getvalue()):
            return "".join(told[-1])
        last = self._twin_log.read_text().splitlines()[-1]
        reading, fell = re.search(r": (\S+ cm, (fell)?.*)", last).groups()
        return fell or reading

    def _serve(self, arguments):
        log = self.enter_context(self._twin_log.open("w"))
        twin = self.enter_context(subprocess.Popen([*ROBOTRL, *arguments], stdout=log))
        self.callback(twin.terminate)
        deadline_s = time.monotonic() + _PATIENCE_S
        while "Ready." not in self._twin_log.read_text():
            assert twin.poll() is None and time.monotonic() < deadline_s
            time.sleep(0.05)
        self._link = rules.value_of("--link", arguments)

    def _calibrate(self, arguments, robot):
        """Calibrating takes eyes, so this twin is in view, and on a stand."""
        (folder := Path("stand")).mkdir(exist_ok=True)
        with workshop.served(load_body(robot), folder) as (rig, port):
            person = Calibrator(rig)
            self._run(rules.with_value(arguments, "--port", port), person, person.readline)

    def _drive_by_keys(self, arguments):
        """Holds the up arrow until the view shows a speed, and then presses q."""
        terminal, output = self._terminal, b""
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
        environment = os.environ | {"TERM": "xterm", "COLUMNS": "80", "LINES": "24"}
        with subprocess.Popen([*ROBOTRL, *arguments], env=environment, **streams) as drive:
            deadline_s, has_walked = time.monotonic() + _PATIENCE_S, False
            while drive.poll() is None and time.monotonic() < deadline_s:
                if b"hold to drive" in output:
                    has_walked = bool(re.search(rb"\+0\.(?!000)\d{3} m/s", output))
                    os.write(self._keys, b"q" if has_walked else b"\x1b[A")
                time.sleep(0.1)
                while select.select([self._keys], [], [], 0)[0]:
                    output += os.read(self._keys, 65536)
            with suppress(ProcessLookupError):
                drive.kill()
        self._note(arguments, ending := output.decode(errors="replace")[-300:])
        assert drive.returncode == 0 and has_walked, ending
