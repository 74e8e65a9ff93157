"""A general optimiser at its recommended settings, written as a user's own method."""

import math
import warnings

import numpy as np

_BISECTIONS = 5


class Peer:
    """Walks the start first, and recommends its best walk.

    A gait that would be rejected is moved towards the start until it is walkable. So a rejection
    costs no trial, and shows the peer no cliff.
    """

    def __init__(self, start, rng, walkable):
        self.start, self.seed, self._walkable = start.clip(0, 1), int(rng.integers(2**31)), walkable
        self._best, self._best_score = self.start, -math.inf

    def ask(self):
        inside, point = self.start, self.suggest()
        if self._walkable(point):
            return point
        for _ in range(_BISECTIONS):
            middle = (inside + point) / 2
            inside, point = (middle, point) if self._walkable(middle) else (inside, middle)
        return inside

    def tell(self, point, score):
        if score > self._best_score:
            self._best, self._best_score = point, score
        self.learn(score)

    def recommend(self):
        return self._best


class OptunaGp(Peer):
    def __init__(self, start, rng, walkable):
        import optuna

        super().__init__(start, rng, walkable)
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        warnings.simplefilter("ignore", optuna.exceptions.ExperimentalWarning)
        self._names = [f"x{index:02}" for index in range(len(start))]
        sampler = optuna.samplers.GPSampler(seed=self.seed)
        self._study = optuna.create_study(direction="maximize", sampler=sampler)
        self._study.enqueue_trial(dict(zip(self._names, self.start.tolist(), strict=True)))

    def suggest(self):
        self._trial = self._study.ask()
        return np.array([self._trial.suggest_float(name, 0, 1) for name in self._names])

    def learn(self, score):
        self._study.tell(self._trial, score)
