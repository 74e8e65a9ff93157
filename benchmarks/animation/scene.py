"""Two lanes with distance marks, one for each gait, and the pictures of a race along them."""

from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib.font_manager import FontProperties, findfont
from PIL import Image, ImageDraw, ImageFont

from benchmarks.animation.robot import View, draw_robot
from robotrl.body.description import Body
from robotrl.ui.report.frame import Replay, ReplayFrame

WIDTH, HEIGHT = 640, 384
_FINE = 3  # drawn this many times as large, and shrunk, to smooth the edges
_MARGIN, _LANE_HEIGHT, _FLOOR_Y = 18, 188, 136
_LANES = (("Starting gait", (128, 143, 166)), ("Tuned gait", (240, 122, 32)))
_PAPER, _FLOOR, _MARK = (255, 255, 255), (236, 238, 241), (190, 196, 205)
_INK, _FAINT_INK = (36, 41, 47), (101, 109, 118)
_MARK_M = 0.1


class Scene:
    """Both lanes have one scale, and their robots' noses start on the zero line."""

    def __init__(self, body: Body, replays: Sequence[Replay], speeds_m_s: Sequence[float]) -> None:
        self._body, self._walks = body, [replay.frames for replay in replays]
        length_m = body.torso.length_m
        self._furthest_m = max(_walked_m(walk, walk[-1]) for walk in self._walks)
        behind_m, self._half_width_m = 1.45 * length_m, 0.75 * length_m
        self._px_m = (WIDTH - 2 * _MARGIN) / (behind_m + self._furthest_m + 0.5 * length_m)
        self._zero_px = _MARGIN + behind_m * self._px_m
        self._floor = Image.new("RGB", (_FINE * WIDTH, _FINE * HEIGHT), _PAPER)
        for lane, speed_m_s in enumerate(speeds_m_s):
            self._draw_lane(lane, speed_m_s)
        caption = f"{body.name}, simulated, in real time"
        _write(self._floor, (WIDTH - _MARGIN, 26), caption, 14, _FAINT_INK, "rs")

    def pictures(self) -> Iterator[Image.Image]:
        for number in range(max(map(len, self._walks))):
            picture = self._floor.copy()
            for lane, walk in enumerate(self._walks):
                frame, colour = walk[min(number, len(walk) - 1)], _LANES[lane][1]
                edge = [(x_m, -self._half_width_m, 0) for x_m in (0, _walked_m(walk, frame))]
                self._view(picture, lane).rod(np.array(edge), 2 / self._px_m, colour)
                nose_m = walk[0].position_mm[0] / 1000 + self._body.torso.length_m / 2
                draw_robot(self._view(picture, lane, -nose_m), self._body, frame, colour)
            yield picture.reduce(_FINE)

    def _view(self, picture: Image.Image, lane: int, shift_m: float = 0) -> View:
        x, y = self._zero_px + shift_m * self._px_m, _FLOOR_Y + lane * _LANE_HEIGHT
        return View(ImageDraw.Draw(picture), (_FINE * x, _FINE * y), _FINE * self._px_m)

    def _draw_lane(self, lane: int, speed_m_s: float) -> None:
        view, half_m = self._view(self._floor, lane), self._half_width_m
        (_, top), (_, bottom) = view.pixels(np.array([(0, half_m, 0), (0, -half_m, 0)]))
        view.pen.rectangle((0, top, _FINE * WIDTH, bottom), _FLOOR)
        for mark in range(int(self._furthest_m / _MARK_M) + 2):
            ends_m = np.array([(mark * _MARK_M, y_m, 0) for y_m in (-half_m, half_m)])
            ends = view.pixels(ends_m)
            view.pen.line(ends, _MARK if mark else _FAINT_INK, _FINE * (1 if mark else 2))
            if mark % 2 == 0:
                x, y = np.divide(ends[0], _FINE)
                _write(self._floor, (x, y + 16), f"{mark * _MARK_M:g} m", 11, _FAINT_INK, "ms")
        y = 26 + lane * _LANE_HEIGHT
        _write(self._floor, (_MARGIN, y), _LANES[lane][0], 16, _INK, "ls")
        _write(self._floor, (_MARGIN + 112, y), f"{speed_m_s:.3f} m/s", 16, _INK, "ls", "bold")


def _walked_m(walk: Sequence[ReplayFrame], frame: ReplayFrame) -> float:
    return max(frame.position_mm[0] - walk[0].position_mm[0], 0) / 1000


def _write(picture, place, text, size, colour, anchor, weight="normal") -> None:
    """In the font that ships with matplotlib, so that every machine draws the same."""
    font = ImageFont.truetype(findfont(FontProperties("DejaVu Sans", weight=weight)), _FINE * size)
    ImageDraw.Draw(picture).text([_FINE * each for each in place], text, colour, font, anchor)
