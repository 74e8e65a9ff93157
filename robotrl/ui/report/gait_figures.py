"""Figures of a run's gaits, as they are commanded."""

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure

from robotrl.gait.family import GaitFamily
from robotrl.gait.gait import Gait
from robotrl.gait.waveform import AXES
from robotrl.ui.report.drawing import FAINT, SERIES, SIDES, WIDTH_IN, named_rows, new_axes, svg

_POINTS = 96

Gaits = Mapping[int, Gait]  # by side


def foot_paths(family: GaitFamily, gaits: Gaits, sides: tuple[str, str]) -> str:
    """Draws the left feet's paths from the side, to scale."""
    axes = new_axes(2.3)
    standing = family.kinematics.standing_feet
    left = standing[:, 1] > standing[:, 1].mean()
    for side, gait in gaits.items():
        feet_mm = 1000 * family.paths.feet(gait, np.linspace(0, 1, _POINTS + 1))[:, left]
        lines = axes.plot(feet_mm[..., 0], feet_mm[..., 2], color=SIDES[side], lw=2)
        lines[0].set_label(sides[side])
    axes.set_aspect("equal", "datalim")
    axes.locator_params(axis="y", nbins=4)
    axes.set(xlabel="forward of the torso's centre (mm)", ylabel="up (mm)")
    return svg(axes)


def waveform(family: GaitFamily, gait: Gait) -> str:
    """Draws what the gait's waveform adds to each left foot, against that leg's own phase."""
    figure = Figure(figsize=(WIDTH_IN, 3.6))
    panels = figure.subplots(len(AXES), sharex=True, sharey=True)
    figure.subplots_adjust(0.18, 0.15, 0.97, 0.9, hspace=0.15)
    cycles, paths = np.linspace(0, 1, _POINTS, endpoint=False), family.paths
    added_mm = 1000 * (paths.feet(gait, cycles) - paths.feet(gait.shaped(None), cycles))
    phases, across = paths.leg_phases(gait, cycles), family.kinematics.standing_feet[:, 1]
    for axis, (axes, name) in enumerate(zip(panels, AXES, strict=True)):
        axes.axvspan(0, gait.stance_s / gait.period_s, color=FAINT, alpha=0.15, lw=0)
        axes.set_prop_cycle(color=SERIES)
        for leg in np.flatnonzero(across > across.mean()):
            order = phases[:, leg].argsort()
            label = family.body.legs[leg].name
            axes.plot(phases[order, leg], added_mm[order, leg, axis], lw=2, label=label)
        axes.set(xlim=(0, 1), ylabel=f"{name}\n(mm)")
    axes.set_xlabel("share of the leg's cycle")
    return svg(axes)


def footfall(family: GaitFamily, gaits: Gaits, sides: tuple[str, str]) -> str:
    """Draws when each foot is down, on one clock, so that a quicker gait shows more steps."""
    span_s = 2 * max(gait.period_s for gait in gaits.values())
    axes = named_rows([leg.name for leg in family.body.legs], 0.35)
    for side, gait in gaits.items():
        period_s = gait.period_s
        for leg, phase in enumerate(family.paths.leg_phases(gait, np.zeros(1))[0]):
            landings_s = np.arange(-phase * period_s, span_s, period_s)
            axes.broken_barh(
                [(time_s, gait.stance_s) for time_s in landings_s],
                (leg - 0.36 + 0.38 * side, 0.34),
                color=SIDES[side],
                lw=0,
                label=None if leg else sides[side],
            )
    axes.set(xlim=(0, span_s), xlabel="time (s)")
    return svg(axes)
