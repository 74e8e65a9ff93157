"""The user's own method, with its plain `ask`, `tell` and `recommend`, behind `Method`."""

from collections.abc import Callable
from functools import partial
from inspect import signature
from typing import Any

import numpy as np

from robotrl.learn.method import Array, Method, Observation, Problem, Proposal
from robotrl.user_code import UserCode

_VERBS = ("ask", "tell", "recommend")
_SAME = 1e-5  # a journal rounds its points


def instantiate(
    code: UserCode, start: Array, rng: np.random.Generator, walkable: Callable[[Array], bool]
) -> Any:
    """Builds an instance of the user's class, and refuses one that is not a method."""
    build = code.target
    if "walkable" in code.call(signature, build).parameters:
        build = partial(build, walkable=lambda point: bool(walkable(np.clip(point, 0.0, 1.0))))
    instance = code.call(build, start.copy(), rng)
    if missing := [verb for verb in _VERBS if not callable(getattr(instance, verb, None))]:
        raise code.wrong(code.target, f"lacks {' and '.join(missing)}. Add that method")
    return instance


class OwnMethod(Method):
    """Wraps the user's class. A replay asks it again, so that its random numbers stay in step."""

    default_epsilon = default_step = 1.0  # it takes neither

    def __init__(self, code: UserCode, problem: Problem) -> None:
        super().__init__(problem)
        self._code, self._rng = code, np.random.default_rng(problem.seed)
        self._inner = instantiate(code, problem.start, self._rng, problem.walkable)
        self._asked: Array | None = None
        self._recommended: Array | None = None
        self._best: Observation | None = None

    def remark(self) -> None:
        return None

    def ask(self) -> Proposal:
        if self._asked is None:
            self._asked = self._point(self._inner.ask)
        return Proposal(self._asked, self._best_point, len(self.searches) + 1)

    def tell(self, observation: Observation) -> None:
        if observation.proposal:
            asked, walked = self.ask().point, observation.proposal.point
            point = asked if np.allclose(asked, walked, atol=_SAME) else walked
            self._code.call(self._inner.tell, point, observation.score)
            self._asked = self._recommended = None
        super().tell(observation)
        if observation.walked and (not self._best or observation.score > self._best.score):
            self._best = observation

    def recommend(self) -> Array:
        """The user's method's choice or, if that cannot be walked, the best gait that it tried."""
        if self._recommended is None:
            # A study asks along the way, which must not change the luck of the later trials.
            luck = self._rng.bit_generator.state
            self._recommended = self._point(self._inner.recommend)
            self._rng.bit_generator.state = luck
        return self._recommended if self.problem.walkable(self._recommended) else self._best_point

    @property
    def _best_point(self) -> Array:
        return self._best.point if self._best else self.problem.start

    def _point(self, verb: Callable[[], Any]) -> Array:
        given, size = self._code.call(verb), len(self.problem.start)
        try:
            point = np.array(given, dtype=float)
        except (TypeError, ValueError):
            point = np.empty(0)
        if point.shape != (size,) or not np.isfinite(point).all():
            shape = f"an array of shape {point.shape}" if point.size > 1 else f"{given!r:.40}"
            what = "NaN or infinity" if point.shape == (size,) else shape
            raise self._code.wrong(verb, f"returned {what}. Return {size} numbers from 0 to 1")
        return point.clip(0, 1)
