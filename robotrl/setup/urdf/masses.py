"""The masses of torso and links: the file's, unless they cannot be true. Inertias are not used.

The check that protects the servos is only as good as the mass, so doubt never lowers it.
"""

from dataclasses import dataclass

import numpy as np

from robotrl.body.kinematics import Array
from robotrl.body.servo import Servo
from robotrl.errors import listed
from robotrl.setup.urdf.limbs import Limb
from robotrl.setup.urdf.overrides import Notes, Unsuitable
from robotrl.setup.urdf.parts import RigidPart

# Nominal weights, rounded down.
_SERVO_KG = {"sg90": 0.009, "mg90s": 0.013, "mg996r": 0.055, "p1s": 0.012}
_SERVO_KG |= {"sts3215": 0.055, "xl330": 0.018, "xl430": 0.057, "lx16a": 0.052}
_MOST_N_M_KG = 80  # of any other servo, which bounds a model's mass but never a weighed one
_MOST_SERVO_SHARE = 0.5  # of a robot, which also has a frame, a battery and a board
# Public models of 0.3 to 25 kg weigh about this times the cube of hip span plus leg length.
_TYPICAL_KG_M3 = 21.0
_LEAST_KG_M3 = _TYPICAL_KG_M3 / 8
_SOLID_KG_M3 = 800.0  # steel, where torso and legs fill a tenth of that cube
_HEAVY = 3  # times what would be guessed
_TORSO_SHARE = 0.6
_LEAST_TORSO_SHARE = 0.1
_LEAST_LEGS_SHARE = 0.02  # of a weighed robot. Any less is a placeholder
_LEAST_LINK_SHARE = 0.002  # the twin cannot push through a weightless link
_NO_MASS_KG = 1e-6
_WEIGH = "weigh it, and give --mass-kg"


@dataclass(frozen=True)
class Masses:
    """The imported robot's mass distribution."""

    torso_kg: float
    centre: Array | None  # of the torso, in the URDF's frame and unit
    links_kg: list[float]  # leg by leg


def find_masses(
    root: RigidPart,
    legs: list[Limb],
    size_m: float,
    servo: Servo,
    held: int,
    total_kg: float | None,
    notes: Notes,
) -> Masses:
    driven = [part for leg in legs for part in leg.parts]
    carried = _carried(root, driven)
    masses = np.array([sum(mass for mass, _ in each) for each in carried], float)
    lightest_kg = 0.0 if total_kg else servo.stall_torque_n_m / _MOST_N_M_KG
    stated_kg, servo_kg = float(masses.sum()), _SERVO_KG.get(servo.model, lightest_kg)
    servos_kg = servo_kg * (len(driven) + held)
    servos = f"its {len(driven) + held} {servo.model} servos alone weigh {servos_kg:.3g} kg"
    if total_kg is not None and total_kg < servos_kg:
        raise Unsuitable(f"--mass-kg is {total_kg:g}, but {servos}. Check it, and --servo.")
    usual_kg = max(_TYPICAL_KG_M3 * size_m**3, servos_kg / _MOST_SERVO_SHARE)
    possible = stated_kg < max(_SOLID_KG_M3 * size_m**3, _HEAVY * usual_kg)
    centre, fault = None, None
    if not possible:
        fault = f"{stated_kg:.3g} kg is more than it would weigh in solid steel"
    elif notes.lacks_masses or masses[0] < _NO_MASS_KG:
        fault = "masses are missing, in whole or part"
    elif stated_kg < servos_kg:
        fault = f"{stated_kg:.3g} kg is too little, as {servos}"
    elif stated_kg < _LEAST_KG_M3 * size_m**3:
        fault = f"{stated_kg:.3g} kg is too little at this size"
    # A model leaves out the battery, boards and wires, and those are in the torso.
    has_legs = not notes.lacks_masses and masses[1:].sum() > _LEAST_LEGS_SHARE * (total_kg or 0)
    least_kg = max(stated_kg, masses[1:].sum() / (1 - _LEAST_TORSO_SHARE))
    keeps_legs = has_legs and total_kg is not None and total_kg >= least_kg
    if not keeps_legs and (fault or masses[0] < _LEAST_TORSO_SHARE * stated_kg):
        shares = np.array([1 if part is leg.parts[-1] else 2 for leg in legs for part in leg.parts])
        masses = np.array([_TORSO_SHARE, *(1 - _TORSO_SHARE) * shares / shares.sum()])
        masses *= max(stated_kg * possible, usual_kg if fault else 0)
        notes.guess(
            f"The torso has {_TORSO_SHARE:.0%} of the mass, and balances at its middle",
            "mass_kg and centre_of_mass_m in the robot file",
        )
    else:
        if masses[0] >= _NO_MASS_KG:
            weights, centres = zip(*carried[0], strict=True)
            centre = np.average(centres, axis=0, weights=weights)
        empty = masses < _NO_MASS_KG
        masses = np.maximum(masses, np.maximum(_LEAST_LINK_SHARE * stated_kg, servo_kg * empty))
        if names := [part.name for part, none in zip(driven, empty[1:], strict=True) if none]:
            notes.guess(
                f"Links with no mass weigh {1000 * masses[1:][empty[1:]][0]:.2g} g each: "
                + listed(names),
                "mass_kg in the robot file",
            )
    if total_kg is not None and keeps_legs and masses[1:].sum() < total_kg:
        masses[0] = total_kg - masses[1:].sum()
        notes.found.append(
            f"The legs keep their masses, and the torso gets the rest, {masses[0]:.3g} kg"
        )
    elif total_kg is not None:
        masses *= total_kg / masses.sum()
        if centre is not None:
            notes.found.append(f"Every part is scaled from the file's {stated_kg:.3g} kg")
    elif fault:
        notes.guess(f"The file's {fault}, so it weighs {masses.sum():.3g} kg", _WEIGH)
    elif stated_kg > _HEAVY * usual_kg:
        notes.guess(f"The file's {stated_kg:.3g} kg is true, though heavy at this size", _WEIGH)
    return Masses(float(masses[0]), centre, masses[1:].tolist())


def _carried(root: RigidPart, driven: list[RigidPart]) -> list[list[tuple[float, Array]]]:
    """The masses that move with the torso, and then with each driven joint."""
    carried: dict[RigidPart, list[tuple[float, Array]]] = {part: [] for part in [root, *driven]}
    carrier = {root: root}
    for part in root.subtree():
        carried[carrier[part]] += part.masses
        carrier |= {c: c if c in carried else carrier[part] for c in part.children}
    return list(carried.values())
