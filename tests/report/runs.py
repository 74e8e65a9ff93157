"""Runs made of records alone, with no walking."""

import numpy as np

from robotrl.bench.journal.records import (
    BatteryChange,
    BenchConfig,
    Comparison,
    Correction,
    Header,
    Notice,
    StoredProposal,
    Trial,
)
from robotrl.bench.journal.run import Run
from robotrl.bench.journal.specs import TuneSpec
from robotrl.twin.world import load_world
from tests.support import space_of

_TUNING = np.array([-1, 0, 1, 0, 0, -1, -0.5, 0, 0.5, 0, 0, 0])  # a way that quad12 can walk


def made_up_header(robot="quad12", **changes):
    space = space_of(robot)
    settings = {
        "spec": TuneSpec(method="lecture"),
        "simulated": True,
        "config": BenchConfig(world=load_world("lab").plain()),
        "body": space.family.body,
        "parameters": space.parameters,
        "start": space.start,
        "trials": 40,
        "check_pairs": 2,
    }
    return Header(**settings | changes)


def add_trial(run, phase, gait=None, **facts):
    trial = {
        "number": len(run.trials) + 1,
        "gait": gait or run.header.start,
        "outcome": "walked",
        "robot_time_s": 6.0,
        "battery": len(run.batteries),
        "battery_walks": run.battery_walks,
    }
    run.apply(Trial(phase=phase, **trial | facts))


def eventful_run(searches=40, **header):
    """Only the stride matters, and everything that can happen to a trial does."""
    run, rng = Run(made_up_header(trials=searches, **header)), np.random.default_rng(0)
    start = run.space.point(run.header.start)
    tuned = run.space.gait(start + 0.2 * _TUNING)
    tracking = {side: {"tracking_rms_rad": [0.01] * 11 + [0.05 * (1 + side)]} for side in (0, 1)}
    for _ in range(3):
        add_trial(run, "baseline", speed_m_s=0.085, **tracking[0])
    run.apply(Notice(text="The baseline is <i>noisy</i>."))
    for index in range(searches):
        centre = start + 0.2 * _TUNING * index / searches
        point = centre + rng.uniform(-0.15, 0.15, len(start))
        speed_m_s = 0.085 + 0.425 * (point - start)[2] + rng.normal(0, 0.003)
        facts = {
            5: {"outcome": "fell", "reason": "tilted by 40 deg"},
            9: {"outcome": "rejected", "reason": "<b>x</b> is out of reach"},
            13: {"outcome": "void", "reason": "The link was lost."},
        }.get(index % 40, {"speed_m_s": speed_m_s})
        proposal = StoredProposal(iteration=1, point=point.tolist(), centre=centre.tolist())
        add_trial(run, "search", run.space.gait(point), proposal=proposal, **facts)
        if index % 80 == 20:
            run.apply(Correction(number=len(run.trials), outcome="walked", speed_m_s=speed_m_s))
            run.apply(BatteryChange(cause="swap"))
    for side in (0, 1, 1, 0):
        gait, speed_m_s = (tuned, 0.17) if side else (None, 0.085)
        add_trial(run, "check", gait, side=side, speed_m_s=speed_m_s, **tracking[side])
    run.apply(
        Comparison(
            pairs=2,
            speeds_m_s=(0.085, 0.17),
            falls=(0, 0),
            values=(0.085, 0.17),
            gain_interval=(0.068, 0.102),
            gain_interval_m_s=(0.068, 0.102),
            verdict="faster",
        )
    )
    return run
