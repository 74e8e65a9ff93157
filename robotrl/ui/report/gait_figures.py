"""Figures of a run's gaits, as they are commanded."""

from collections.abc import Mapping

import numpy as np

from robotrl.gait.family import GaitFamily
from robotrl.gait.gait import Gait
from robotrl.ui.report.drawing import SIDES, named_rows, new_axes, svg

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
