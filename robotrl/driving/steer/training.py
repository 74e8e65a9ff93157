"""A steering run: training walks with a noisy reflex, then a check with and without it."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from robotrl.bench.check import Check, SearchThenCheck
from robotrl.bench.control.steering import ReflexSteps
from robotrl.bench.journal.records import Trial
from robotrl.bench.journal.run import Run
from robotrl.bench.journal.specs import SteerSpec
from robotrl.bench.journal.storage import Journal
from robotrl.bench.plan import Task
from robotrl.body.kinematics import Array
from robotrl.errors import RobotError
from robotrl.gait.named import NamedGait
from robotrl.gait.reflex import Reflex
from robotrl.learn.reinforce import Episode, Reinforce

# The learner sees readings in these usual sizes, and corrections in units of the noise, so that
# one step size suits every weight, robot and gait.
_USUAL_READINGS = np.array([2.0, *np.radians([3, 5, 12, 6]), 0.4])
_NOISE_RAD = math.radians(1.5)  # of turning, each step
_MOST_NOISE = 0.12  # of the stride: more would spoil the gait of a robot that turns reluctantly
_STEP, _BENCH_STEP = 0.1, 0.05  # on a bench it starts from a reflex that already works
_EFFORT, _RELUCTANT_EFFORT = 0.1, 1.0  # turning costs speed, above all if the feet must skid
_LAST_WEIGHT = 3  # the heading that it is left with outlasts the walk
_FALL_RAD = math.radians(45)  # as bad as being this far off course
_FIRST_FALLS = 3


class ReflexTraining(SearchThenCheck):
    """Trains a reflex by REINFORCE.

    `randomise` makes the twin the random robot of that number, or with None itself again.
    """

    def __init__(
        self, start: NamedGait, steering: SteerSpec, randomise: Callable[[int | None], None] | None
    ) -> None:
        self._start, self._randomise = start, randomise
        noise_m = _NOISE_RAD * steering.correction_m_per_rad
        most_m = _MOST_NOISE * start.parameters.stride_m
        self._noise_m = min(max(noise_m, -most_m), most_m)
        self._effort = _RELUCTANT_EFFORT if abs(noise_m) > most_m else _EFFORT
        self._step = _STEP if steering.randomised else _BENCH_STEP

    def _next_search(self, journal: Journal) -> Task:
        run = journal.run
        walks = run.scored["search"]
        if self._randomise:
            self._randomise(len(walks))
        if not self._randomise and [trial.fell for trial in walks] == [True] * _FIRST_FALLS:
            raise RobotError(
                "The gait fell every time, so there is nothing to steer. Check it with "
                "`robotrl walk`, or choose a steadier one."
            )
        rng = np.random.default_rng([run.config.seed, 2, len(run.trials)])
        self._catch_up(run)
        gait = self._gait(self._reinforce.theta)
        return Task("search", gait, explore=lambda: self._noise_m * rng.normal())

    def tuned(self, run: Run) -> NamedGait:
        if run.checked_gait:
            return replace(self._start, reflex=run.reflex)
        self._catch_up(run)
        return self._gait(self._reinforce.recommend())

    def _check(self, run: Run) -> Check:
        if self._randomise:
            self._randomise(None)
        return Check(replace(self._start, reflex=None), self.tuned(run))

    def _gait(self, theta: Array) -> NamedGait:
        return replace(self._start, reflex=Reflex.of(theta * self._noise_m / _USUAL_READINGS))

    def _new_learner(self, run: Run) -> None:
        theta = (self._start.reflex or Reflex()).vector * _USUAL_READINGS / self._noise_m
        self._reinforce = Reinforce(theta, sigma=1.0, step=self._step)

    def _tell(self, trial: Trial) -> None:
        if trial.steps and trial.reflex:
            self._reinforce.tell(self._episode(trial.steps, trial.reflex, trial.fell))

    def _episode(self, steps: ReflexSteps, played: Reflex, fell: bool) -> Episode:
        """Each correction is charged for the heading that follows it, and a little for its size."""
        readings = np.array(steps.readings)
        actions = np.array(steps.corrections_m) / self._noise_m
        errors_rad = np.abs([*readings[1:, 1], steps.last_heading_rad])
        errors_rad[-1] = _LAST_WEIGHT * errors_rad[-1] + fell * _FALL_RAD
        rewards = -errors_rad / _NOISE_RAD - self._effort * np.abs(actions)
        # After a correction the learner's reflex is not the one that was played. Only the noise
        # about that one says which way is better.
        present = Reflex.of(self._reinforce.theta * self._noise_m / _USUAL_READINGS)
        shifts = readings @ (present.vector - played.vector) / self._noise_m
        return Episode(readings / _USUAL_READINGS, actions + shifts, rewards)
