"""The figures of `robotrl getup`: how learning went, and the moves that it found."""

from collections.abc import Mapping, Sequence
from itertools import product

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

from robotrl.bench.control.getup.attitude import POSITIONS
from robotrl.body.description import Body
from robotrl.body.kinematics import Array, Kinematics
from robotrl.ui.report.drawing import (
    ALARM,
    FAINT,
    INK,
    SEARCH,
    START,
    TUNED,
    house_style,
    new_axes,
    svg,
)

Moment = tuple[str, tuple[Array, float, float]]  # a caption, and the pose, roll and pitch

_COLOURS = dict(zip(POSITIONS, (FAINT, START, TUNED, SEARCH, INK, ALARM), strict=True))
_WINDOW = 25  # episodes
_PANEL_IN = 1.5


def learning_curve(episodes: Sequence[tuple[str, bool]]) -> str:
    """For each position, the share of its latest episodes that ended with the robot up."""
    with house_style():
        axes = new_axes(left_in=0.85, top_in=0.55)
        for position, colour in _COLOURS.items():
            numbers = [n for n, (start, _) in enumerate(episodes, 1) if start == position]
            if numbers:
                ups = [episodes[number - 1][1] for number in numbers]
                shares = [np.mean(ups[max(n - _WINDOW, 0) : n]) for n in range(1, len(ups) + 1)]
                axes.plot(numbers, shares, color=colour, label=position)
        axes.set(xlabel="Episode", ylabel=f"Got up, of the last {_WINDOW}", ylim=(-0.03, 1.03))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        return svg(axes)


def sequences(body: Body, rows: Mapping[str, Sequence[Moment]]) -> str:
    """A row for each position: from behind if it lies on a side, and else from its right."""
    columns, kinematics = max(map(len, rows.values())), Kinematics(body)
    with house_style():
        figure = Figure(figsize=(_PANEL_IN * columns, _PANEL_IN * len(rows)))
        figure.subplots_adjust(0.01, 0.01, 0.99, 1 - 0.25 / len(rows), 0.05, 0.35)
        panels = figure.subplots(len(rows), columns, squeeze=False)
        for panel in panels.flat:
            panel.set_axis_off()
        for row, (position, moments) in zip(panels, rows.items(), strict=True):
            for panel, (caption, lying) in zip(row, moments, strict=False):
                _draw(panel, body, kinematics, *lying, from_behind="side" in position)
                panel.set_title(caption.replace(", ", "\n"), fontsize=9)
        return svg(panels[0, 0])


def _draw(
    panel: Axes,
    body: Body,
    kinematics: Kinematics,
    pose: Array,
    roll_rad: float,
    pitch_rad: float,
    from_behind: bool,
) -> None:
    turn = Rotation.from_euler("xy", [roll_rad, pitch_rad]).as_matrix()
    view = np.array([-turn[1] if from_behind else turn[0], turn[2]]).T
    size_m = np.array([body.torso.length_m, body.torso.width_m, body.torso.height_m])
    box = np.array(list(product((-0.5, 0.5), repeat=3))) * size_m @ view
    legs = [points @ view for points in kinematics.points(pose)]
    panel.fill(*box[ConvexHull(box).vertices].T, color=FAINT, alpha=0.6, linewidth=0)
    for points, hip in zip(legs, kinematics.hips, strict=True):
        panel.plot(*points.T, ".-", color=START if hip[1] > 0 else TUNED, markevery=[-1])
    floor_m = np.vstack([box, *legs])[:, 1].min()
    reach_m = 0.45 * size_m.max() + 0.6 * kinematics.leg_length_m
    panel.axhline(floor_m, color=INK, linewidth=0.8)
    panel.set(xlim=(-reach_m, reach_m), ylim=floor_m + reach_m * np.array([-0.05, 1.6]))
    panel.set_aspect("equal")
