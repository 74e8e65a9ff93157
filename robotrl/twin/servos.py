"""The twin's servos: the motor model, with its delay and its battery, stepped beside an engine."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Self

import numpy as np

from robotrl.body.motor import Array, Motors
from robotrl.hal.streaming import TICK_S
from robotrl.twin.engines.engine import Joints
from robotrl.twin.springs import Springs

_MOST_SAG = 0.5


class Servos:
    """One walk's servos, or with a row in every array for each of several walks.

    `charge` is the resting voltage, as a share of the usual one. It, `sag` and `flex_rad` have one
    entry for a robot.
    """

    def __init__(
        self,
        motors: Motors,
        substeps: int,
        offsets_rad: Array,
        charge: Array,
        sag: Array,
        flex_rad: Array,
    ) -> None:
        self._motors, self._substeps = motors, substeps
        self._settings = offsets_rad, charge, sag, flex_rad
        self._offsets_rad, self._charge, self._bands_rad = offsets_rad, charge, motors.band_rad
        step_s, shape = TICK_S / substeps, offsets_rad.shape
        self._sag_per_w = sag / motors.stall_power_w.sum(-1, keepdims=True)
        self._springs = Springs(motors, flex_rad, step_s) if flex_rad.any() else None
        turning_kg_m2 = self._springs.shaft_kg_m2 if self._springs else motors.inertia_kg_m2(step_s)
        self._stopping_n_m_s = turning_kg_m2 / step_s
        # For each physics step of a tick and each servo, how many ticks old its command is.
        late_steps = np.add.outer(-np.arange(substeps), np.round(motors.delay_s / step_s))
        ages = np.ceil(late_steps / substeps).clip(0).astype(int)
        self._due = ages * offsets_rad.size + np.arange(offsets_rad.size).reshape(shape)
        self._commands, self._is_commanded = np.empty((ages.max() + 1, *shape)), False
        self._voltages, self._windings_n_m = np.zeros((2, substeps, *shape))
        self._sagged = np.zeros_like(charge)
        self.currents: Array = np.zeros(shape)  # each one's RMS over the last tick, with its sign
        self.powers_w = motors.power_w(self.currents, self.currents)

    @classmethod
    def together(cls, robots: Sequence[Self]) -> Self:
        """Fresh servos for all these robots, which must be of one `kind`."""
        settings = zip(*(each._settings for each in robots), strict=True)
        motors = Motors.stacked([each._motors for each in robots])
        return cls(motors, robots[0]._substeps, *map(np.array, settings))

    @property
    def kind(self) -> tuple[int, bool]:
        """What servos must share to be stepped together."""
        return self._substeps, self._springs is None

    @property
    def sagged(self) -> float:
        """The share of one robot's resting voltage that the load takes away."""
        return self._sagged.item()

    @property
    def errors_rad(self) -> Array:
        """How far each joint, as an angle of its shaft, is from where its servo takes it to be."""
        return self._offsets_rad - self._springs.bends_rad if self._springs else self._offsets_rad

    def set_gains(self, shares: Array) -> None:
        """Runs each servo at this share of the position gain that it was built with."""
        self._motors = replace(self._motors, band_rad=self._bands_rad / np.maximum(shares, 1e-9))

    def drive(self, shafts: Joints, targets_rad: Array) -> None:
        """Steps the engine through one tick. A servo whose target is NaN is limp."""
        motors, voltages, windings_n_m = self._motors, self._voltages, self._windings_n_m
        if self._springs:
            self._springs.pull(shafts)
            shafts = self._springs
        supply, powered = self._charge * (1 - self._sagged), None
        if math.isnan(targets_rad.sum()):
            powered = ~np.isnan(targets_rad)
            targets_rad = np.where(powered, targets_rad, shafts.angles_rad - self._offsets_rad)
        for step, targets in enumerate(self._delayed(targets_rad)):
            speeds_rad_s = shafts.speeds_rad_s
            voltage = voltages[step] = motors.duty(targets - shafts.angles_rad) * supply
            winding_n_m = motors.winding_n_m(voltage, speeds_rad_s)
            if powered is not None:
                winding_n_m *= powered
            windings_n_m[step] = winding_n_m
            stopping_n_m = winding_n_m + self._stopping_n_m_s * speeds_rad_s
            shafts.step(winding_n_m - motors.friction(stopping_n_m))
        currents, steps = windings_n_m / motors.rated_n_m, len(voltages)
        self.currents = np.copysign(np.sqrt((currents * currents).sum(0) / steps), currents.sum(0))
        self.powers_w = motors.power_w(voltages, currents).sum(0) / steps
        drawn_w = self.powers_w.sum(-1, keepdims=True)
        self._sagged = np.minimum(self._sag_per_w * drawn_w, _MOST_SAG)

    def _delayed(self, targets_rad: Array) -> Array:
        """Takes a tick's targets. Returns the commands that hold in each of its physics steps."""
        commands, resolution_rad = self._commands, self._motors.resolution_rad
        command = np.rint(targets_rad / resolution_rad) * resolution_rad + self._offsets_rad
        commands[1:] = commands[:-1] if self._is_commanded else command
        commands[0], self._is_commanded = command, True
        due: Array = commands.take(self._due)
        return due
