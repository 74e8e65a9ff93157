"""A search in randomised twins. It knows the robot file, and nothing of the bench's world."""

import signal
from functools import partial

import numpy as np

# Unlike the standard library's pool, its workers do not run the user's script again.
from loky import ProcessPoolExecutor, cpu_count

from robotrl.api.bench import open_bench
from robotrl.bench.operator import Operator
from robotrl.bench.records import Equipment, Result
from robotrl.bench.speed_model import modelled_metrics
from robotrl.bench.trial import Bench
from robotrl.body.description import Body
from robotrl.gait.footpath import Gait
from robotrl.gait.parameters import Parameter
from robotrl.gait.routine import Routine
from robotrl.gait.space import GaitSpace, Unwalkable
from robotrl.learn.method import Brief, Observation
from robotrl.learn.pooled import Pooled
from robotrl.twin.world import World

_ROUNDS = 50  # each is one step of the search, and its trials run at the same time
_FEWEST_AT_ONCE = 2
_REPORTS = 4
_WORKER_IDLE_S = 60  # so that none outlives a killed run for long


def rehearsed(bench: Bench, brief: Brief, trials: int) -> Pooled:
    """Every trial has a twin of its own, so only what suits them all looks fast."""
    space, say, method = bench.space, bench.operator.say, Pooled(brief)
    at_once = max(trials // _ROUNDS, _FEWEST_AT_ONCE)
    walk = partial(_walk, space.body, space.parameters, brief.seed)
    say(f"Rehearsing {trials} trials in randomised twins. The robot stays still.")
    with ProcessPoolExecutor(
        min(cpu_count(), at_once),
        timeout=_WORKER_IDLE_S,
        initializer=signal.signal,  # Ctrl-C is for this process to handle
        initargs=(signal.SIGINT, signal.SIG_IGN),
    ) as workers:
        for done in range(0, trials, at_once):
            numbers = range(done, min(done + at_once, trials))
            proposals = method.ask_several(len(numbers))
            gaits = [space.as_played(space.gait(proposal.point)) for proposal in proposals]
            results = workers.map(walk, numbers, gaits)
            for proposal, gait, result in zip(proposals, gaits, results, strict=True):
                facts = result.speed_m_s, result.fell, result.rejected
                method.tell(
                    Observation(
                        space.point(gait),
                        *facts,
                        proposal=proposal,
                        tilt_rad=result.max_tilt_rad,
                        metrics=modelled_metrics(result, steered=False),
                    )
                )
            if numbers.stop * _REPORTS // trials > done * _REPORTS // trials:
                say(f"Rehearsed {numbers.stop} of {trials}.")
    return method


def random_world(rng: np.random.Generator) -> World:
    """From tiles to carpet, and from tired servos to ones that beat their data sheet."""
    return World(
        format_version=1,
        name="rehearsal",
        friction=rng.uniform(0.35, 0.9),
        servo_torque_scale=rng.uniform(0.6, 1.1),
        servo_speed_scale=rng.uniform(0.6, 1.1),
        mass_scale=rng.uniform(0.9, 1.15),
        leg_length_scale=rng.uniform(0.97, 1.03),
        joint_offset_sd_deg=rng.uniform(0, 2),
        servo_sd=0.05,
    )


def _walk(
    body: Body, parameters: tuple[Parameter, ...], seed: int, number: int, gait: Gait
) -> Result:
    rng = np.random.default_rng([seed, 4, number])
    robot = int(rng.integers(2**32, 2**62))  # no --seed's robot
    equipment = Equipment(world=random_world(rng).plain(), seed=robot)
    with open_bench(GaitSpace(body, parameters), equipment, Operator()) as twin:
        try:
            result, void = twin.attempt(twin.plan_walk(Routine("rehearsed", gait), 0.0))
        except Unwalkable:  # a robot may play tables that its file's playback does not allow
            return Result(outcome="rejected")
    return Result(outcome="rejected") if void else result
