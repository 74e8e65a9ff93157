"""General optimisers at their recommended settings, written as a user's own methods."""

import math
import warnings

import numpy as np

_BISECTIONS = 5


class Peer:
    """Walks the start first, and recommends its best walk.

    A gait that would be rejected is moved towards the start until it is walkable. So a rejection
    costs no trial, and shows the peer no cliff.
    """

    rehearsed = ()  # points to walk next. The last becomes its start

    @classmethod
    def given(cls, point):
        """This peer, with a rehearsal's best gait as a second start."""
        return type(f"Rehearsed{cls.__name__}", (cls,), {"rehearsed": (point,)})

    def __init__(self, start, rng, walkable):
        self.starts = [start.clip(0, 1), *self.rehearsed]
        self.start, self.seed, self._walkable = self.starts[-1], int(rng.integers(2**31)), walkable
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
        for point in self.starts:
            self._study.enqueue_trial(dict(zip(self._names, point.tolist(), strict=True)))

    def suggest(self):
        self._trial = self._study.ask()
        return np.array([self._trial.suggest_float(name, 0, 1) for name in self._names])

    def learn(self, score):
        self._study.tell(self._trial, score)


class CmaEs(Peer):
    sigma = 0.25  # of the range, as Hansen advises

    def __init__(self, start, rng, walkable):
        from cmaes import CMA

        super().__init__(start, rng, walkable)
        bounds = np.tile([0.0, 1.0], (len(start), 1))
        self._optimiser = CMA(self.start.copy(), self.sigma, bounds, seed=self.seed)
        self._asked = self._generation = None

    def suggest(self):
        self._asked = self.start if self._generation is None else self._optimiser.ask()
        return self._asked

    def learn(self, score):
        if self._generation is None:  # that was the start, which is no sample of its distribution
            self._generation = []
            return
        self._generation.append((self._asked, -score))
        if len(self._generation) == self._optimiser.population_size:
            self._optimiser.tell(self._generation)
            self._generation = []


class NarrowCmaEs(CmaEs):
    """For a long search from a gait that is already good."""

    sigma = 0.12
