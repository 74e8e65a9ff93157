"""The masses of torso and links: the URDF's where believable. Its inertias are never used."""

from dataclasses import dataclass

import numpy as np

from robotrl.body.kinematics import Array
from robotrl.body.urdf.limbs import Limb
from robotrl.body.urdf.overrides import Notes
from robotrl.body.urdf.parts import RigidPart

# Public models of 0.3 to 25 kg weigh about this times the cube of hip span plus leg length.
_TYPICAL_KG_M3 = 21.0
_BELIEVABLE = (1 / 8, 4)  # times the typical mass
_DOUBTFUL = 1.7
_TORSO_SHARE = 0.6
_LEAST_TORSO_SHARE = 0.1
_LEAST_LINK_SHARE = 0.002  # the twin cannot push through a weightless link


@dataclass(frozen=True)
class Masses:
    """The imported robot's mass distribution."""

    torso_kg: float
    centre: Array | None  # of the torso, in the URDF's frame and unit
    links_kg: list[float]  # leg by leg
    lighter_kg: tuple[float, ...]  # what it may weigh instead, if its servos cannot carry this


def find_masses(
    root: RigidPart, legs: list[Limb], size_m: float, total_kg: float | None, notes: Notes
) -> Masses:
    driven = [part for leg in legs for part in leg.parts]
    carried: dict[RigidPart | None, list[tuple[float, Array]]] = {p: [] for p in [None, *driven]}
    carrier: dict[RigidPart, RigidPart | None] = {root: None}
    for part in root.subtree():
        carried[carrier[part]] += part.masses
        carrier |= {c: c if c in carried else carrier[part] for c in part.children}
    masses = np.array([sum(mass for mass, _ in each) for each in carried.values()], float)
    stated_kg, typical_kg = masses.sum(), _TYPICAL_KG_M3 * size_m**3
    believable = _BELIEVABLE[0] < stated_kg / typical_kg < _BELIEVABLE[1]
    centre, doubtful = None, True
    if believable and masses[0] > _LEAST_TORSO_SHARE * stated_kg:
        weights, centres = zip(*carried[None], strict=True)
        centre = np.average(centres, axis=0, weights=weights)
        masses = np.maximum(masses, _LEAST_LINK_SHARE * stated_kg)
        doubtful = stated_kg > _DOUBTFUL * typical_kg
    else:
        shares = np.array([1 if part is leg.parts[-1] else 2 for leg in legs for part in leg.parts])
        masses = typical_kg * np.array([_TORSO_SHARE, *(1 - _TORSO_SHARE) * shares / shares.sum()])
        if total_kg is None:
            fault = (
                f"{stated_kg:.3g} kg is not believable at this size"
                if stated_kg > 1e-6 and not believable
                else "masses are missing"
            )
            notes.guess(
                f"The file's {fault}, so it weighs a typical {typical_kg:.2g} kg",
                "weigh it, and give --mass-kg",
            )
    if total_kg is not None:
        masses *= total_kg / masses.sum()
    lighter = (typical_kg, typical_kg / 2) if doubtful and total_kg is None else ()
    return Masses(float(masses[0]), centre, masses[1:].tolist(), lighter)
