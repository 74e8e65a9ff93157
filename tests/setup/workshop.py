"""A miswired quad12 on a stand, and a person who follows `calibrate`'s words by looking at it."""

import io
import re
from contextlib import closing, contextmanager, nullcontext
from queue import Empty

import numpy as np

from robotrl.body.description import Body, load_body
from robotrl.setup import guide
from robotrl.twin.rig import Rig
from robotrl.twin.serve import make_device, serve_in_background
from robotrl.twin.simulation import Twin
from robotrl.twin.world import load_world
from robotrl.ui.live import keys
from tests.support import hold

# What the words mean on quad12, written out here so that they check robotrl's own.
ANGLES_DEG = {
    "points straight down": 0,
    "lies level, pointing backward": 90,
    "is square to the link above": -90,
    "continues the link above": 0,
}
ANTICLOCKWISE = {"the front": 1, "behind": -1, "its left": 1, "its right": -1}
_ROOM_DEG = 5  # left before a stop, when a person reaches for the key


def miswired(seed=0, clock=1.05, shuffled=True):
    """Plugs shuffled, half the servos reversed, every horn 10 degrees out, some 270s."""
    rng = np.random.default_rng(seed)
    content = load_body("quad12").plain()
    joints = [joint for leg in content["legs"] for joint in leg["joints"]]
    channels = rng.permutation(13) if shuffled else range(12)
    for index, (joint, channel) in enumerate(zip(joints, channels, strict=False)):
        direction = joint["wiring"]["direction"] * (-1 if index % 2 else 1)
        us_per_deg = (7.4 if index % 4 == 0 else 11.1) * clock
        middle_deg = (joint["min_deg"] + joint["max_deg"]) / 2 + rng.choice([-10, 10])
        joint["wiring"] = {
            "channel": int(channel),
            "direction": direction,
            "us_per_deg": us_per_deg,
            "zero_us": 1500 - direction * us_per_deg * middle_deg,
        }
    return Body.model_validate(content)


class TwinOnStand(Twin):
    def place(self, pose, *where):
        super().place(pose, *where)
        hold(self)


class RecordingRig(Rig):
    """Keeps the true angle of each joint at each tick, NaN while it is limp."""

    def __init__(self, twin):
        super().__init__(twin)
        self.history_deg = []

    def step(self, targets_rad):
        super().step(targets_rad)
        angles = np.degrees(self.twin.true_angles_rad)
        self.history_deg.append(np.where(np.isnan(targets_rad), np.nan, angles))


@contextmanager
def served(body, folder, on_stand=True, **flaws):
    world = load_world("lab").model_copy(update=flaws)
    with closing((TwinOnStand if on_stand else Twin)(body, world, seed=0)) as twin:
        rig = RecordingRig(twin)
        with serve_in_background(make_device(rig, fast=True), folder / "link") as port:
            yield rig, port


class Person(io.StringIO):
    """Stands in for stdout and stdin, and for the keys too after `take_keys`.

    Each mark is misjudged by up to `error_deg`. A jog and its Enter are one of the `answers`, and
    so is a key that stops a motion. `lines` is what a script would pipe in.
    """

    def __init__(self, rig, stops_deg=None, slips=None, error_deg=0.0, seed=0):
        super().__init__()
        self.rig, self.answers, self.lines = rig, [], []
        self.stops_deg = stops_deg or {}  # joint name to the range in which nothing touches
        self.slips = slips or {}  # a question's words, to what is done the first time instead
        self._error_deg, self._rng = error_deg, np.random.default_rng(seed)
        self._read = 0

    def take_keys(self, patch):
        for module in (guide, keys):
            patch.setattr(module, "has_keys", lambda _: True)
            patch.setattr(module, "fresh_keys", lambda _: nullcontext(self))

    def readline(self, _limit):
        text = self._news()
        if "Microseconds" in text:
            self.lines.append(line := self._slipped(text, self._jog(text, most_deg=40)))
            self.answers += [line] * (line in ("", "x"))
        else:
            self.lines.append(line := self._slipped(text, self._answer(text)))
            self.answers.append(line)
        return line + "\n"

    def get(self, block, timeout):
        """The next key of a jog. None is pressed before the last has had its effect."""
        if not block:
            raise Empty
        text = self._news()
        step = self._slipped(text, self._jog(text, most_deg=5))
        if step in ("", "x"):
            self.answers.append(step)
            return step or keys.ENTER
        pair = (keys.DOWN, keys.UP) if abs(int(step)) > 35 else (keys.LEFT, keys.RIGHT)
        return pair[int(step) > 0]

    def empty(self):
        """Whether no key has been pressed to stop a motion. It comes 0.3 s after they see cause."""
        if self._news():
            self._began = len(self.rig.history_deg)
        if len(self.rig.history_deg) < self._began + 20:
            return True
        low, high = self.stops_deg.get(self._joint[1], (-360, 360))
        then, now = (self.rig.history_deg[tick][self._joint[0]] for tick in (-15, -1))
        if now < then < low + _ROOM_DEG or now > then > high - _ROOM_DEG:
            self.answers.append("stop")
            return False
        return True

    @property
    def _joint(self):
        """The index and name of the one that is powered: a knee, if the joint above is held too."""
        index = np.flatnonzero(~np.isnan(self.rig.targets_rad))[-1]
        return index, self.rig.body.joint_names[index]

    def _news(self):
        self.seek(self._read)
        text, self._read = " ".join(self.read().split()), self.tell()
        return text

    def _slipped(self, text, answer):
        slip = next((words for words in self.slips if words in text), None)
        return self.slips.pop(slip)(answer) if slip else answer

    def _jog(self, text, most_deg):
        """The next step in microseconds. Which way a step turns it is learnt by trying."""
        index, name = self._joint
        now_deg, (low, high) = (
            self.rig.history_deg[-1][index],
            self.stops_deg.get(name, (-360, 360)),
        )
        if view := re.search(r"from (the front|behind|its left|its right), along", text):
            self._anticlockwise, self._way = ANTICLOCKWISE[view[1]], None
        if mark := re.search(r"until (.*?)\.", text):
            self._goal_deg = self._angle_deg(mark[1]) + self._rng.uniform(-1, 1) * self._error_deg
            self._before_deg = now_deg
        elif "safely go" in text:
            self._goal_deg = low + 2 if now_deg - low < high - now_deg else high - 2
        if self._way is None and abs(now_deg - self._before_deg) < 1.5:
            return "20"
        self._way = self._way or np.sign(now_deg - self._before_deg)
        turn_deg = np.clip(self._goal_deg, low + 2, high - 2) - now_deg
        if abs(turn_deg) < 0.75:
            return "" if low < self._goal_deg < high else "x"
        return f"{8 * self._way * np.clip(turn_deg, -most_deg, most_deg):.0f}"

    def _answer(self, text):
        if text.endswith("press Enter:") or "plugged into" in text:
            return ""
        powered = np.flatnonzero(~np.isnan(self.rig.targets_rad))
        if not len(powered):
            return "none"
        (index, name), path = self._joint, np.array(self.rig.history_deg[-90:])
        if "below the knee" in text or "In the last swing" in text:
            swung_deg, bent_deg = (
                path[-1, powered] - path[np.nanargmin(path[:, powered[0]]), powered]
            )
            if "In the last swing" in text:
                return f"{bent_deg * (1 if 'left' in name else -1):.0f}"
            return "b" if abs(bent_deg) < 4 else "d" if abs(swung_deg + bent_deg) < 4 else "o"
        path = path[:, index]
        if "wiggled" in text:
            return name
        if "both marks right" in text:
            return "y" if abs(path[-1] - self._goal_deg) < 3 else "n"
        if "Measure it" in text:
            return f"{abs(path[-1] - self._angle_deg(text.split('Measure it')[1])):.1f}"
        assert "each flick" in text, text
        return f"{np.ptp(path):.0f}"

    def _angle_deg(self, words):
        (angle,) = (angle for known, angle in ANGLES_DEG.items() if known in words)
        if turn := re.search(r"is (\d+) deg (anti)?clockwise of", words):
            angle += int(turn[1]) * (1 if turn[2] else -1) * self._anticlockwise
        return angle
