"""Joint tables made from known gaits."""

from pathlib import Path

import numpy as np

from robotrl.gait.table import JointTable


def table_of(space, gait, times_s, phase=0.0, noise_deg=0.0, warp=lambda feet: feet):
    feet = warp(space.family.paths.feet(gait, times_s / gait["period_s"] + phase))
    angles = space.family.kinematics.solve(feet)[0]
    noise = np.radians(np.random.default_rng(1).normal(0, noise_deg, angles.shape))
    return JointTable(Path("log.csv"), times_s, angles + noise)


def one_cycle_s(gait, rows=40):
    return np.arange(rows) * gait["period_s"] / rows


def uneven_s(seconds, rng, step_s=0.02):
    times_s = np.cumsum(rng.uniform(0.3, 1.7, round(seconds / step_s))) * step_s
    return times_s + 1234.5


def save(path, space, table):
    header = ",".join(["time_s", *(f"{name}_deg" for name in space.family.body.joint_names)])
    rows = np.column_stack([table.times_s, np.degrees(table.angles_rad)])
    np.savetxt(path, rows, "%.4f", ",", header=header, comments="")
    return path


def pronk(feet):
    """Every foot does what the first does."""
    return feet.mean(axis=0) + (feet[:, :1] - feet[:, :1].mean(axis=0))
