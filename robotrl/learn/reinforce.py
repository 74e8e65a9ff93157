"""REINFORCE with a baseline, for a Gaussian policy: a ~ N(phi(s)' theta, sigma^2)."""

import math
from dataclasses import dataclass

import numpy as np

from robotrl.learn.method import Array

GAMMA = 0.9
_WARM_UP = 4  # episodes that only teach the baseline
_MEMORY = 0.95  # of the baseline and of the gradient's size, from one episode to the next
_RIDGE = 0.1
_LONGEST_STEP = 2.0  # in typical steps, so that one stumble cannot undo the rest


@dataclass(frozen=True, eq=False)
class Episode:
    features: Array  # (steps, size): phi(s_t)
    actions: Array
    rewards: Array  # each for the action beside it


def returns(rewards: Array, gamma: float) -> Array:
    """The discounted returns, G_t = r_t + gamma r_(t+1) + gamma^2 r_(t+2) + ..."""
    totals = np.array(rewards, float)
    for step in reversed(range(len(totals) - 1)):
        totals[step] += gamma * totals[step + 1]
    return totals


def gradient(episode: Episode, theta: Array, sigma: float, gamma: float, baseline: Array) -> Array:
    """The sum over t of gamma^t (G_t - b_t) grad log pi(a_t | s_t).

    Its mean is the gradient of the expected G_0, for any b_t that does not depend on a_t or later.
    """
    scores = episode.features * ((episode.actions - episode.features @ theta) / sigma**2)[:, None]
    discounts = gamma ** np.arange(len(episode.rewards))
    estimate: Array = (discounts * (returns(episode.rewards, gamma) - baseline)) @ scores
    return estimate


class Reinforce:
    """Steps theta along each episode's gradient. `step` is the typical length of that move."""

    def __init__(self, theta: Array, sigma: float, step: float) -> None:
        self.theta, self._sigma, self._step = theta, sigma, step
        self._thetas = [theta]
        self._baseline = _Baseline(len(theta))
        self._squares, self._weight = 0.0, 0.0

    def tell(self, episode: Episode) -> None:
        """Learns from an episode that was played with the present theta."""
        expected = self._baseline.predict(episode.features)
        self._baseline.learn(episode.features, returns(episode.rewards, GAMMA))
        if len(self._thetas) > _WARM_UP:
            estimate = gradient(episode, self.theta, self._sigma, GAMMA, expected)
            self.theta = self.theta + self._alpha(float(np.linalg.norm(estimate))) * estimate
        self._thetas.append(self.theta)

    def recommend(self) -> Array:
        """The mean of the later thetas, which jitter about the best one."""
        mean: Array = np.mean(self._thetas[len(self._thetas) // 2 :], axis=0)
        return mean

    def _alpha(self, size: float) -> float:
        """The learning rate. It adapts, as gradients shrink a hundredfold during training."""
        self._squares = _MEMORY * self._squares + size**2
        self._weight = _MEMORY * self._weight + 1
        typical = math.sqrt(self._squares / self._weight)
        return self._step / max(typical, size / _LONGEST_STEP, 1e-12)


class _Baseline:
    """The return to expect from a state: a ridge regression on earlier episodes alone."""

    def __init__(self, size: int) -> None:
        self._normal, self._moments = np.zeros((2 * size, 2 * size)), np.zeros(2 * size)

    def predict(self, features: Array) -> Array:
        ridge = _RIDGE * np.eye(len(self._moments))
        return self._terms(features) @ np.linalg.solve(self._normal + ridge, self._moments)

    def learn(self, features: Array, totals: Array) -> None:
        terms = self._terms(features)
        self._normal = _MEMORY * self._normal + terms.T @ terms
        self._moments = _MEMORY * self._moments + terms.T @ totals

    @staticmethod
    def _terms(features: Array) -> Array:
        """The regression's features: an error costs the same to either side, and more early on."""
        to_come = returns(np.ones(len(features)), GAMMA)[:, None]
        return np.hstack([np.abs(features), to_come * np.abs(features)])
