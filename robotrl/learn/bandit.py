"""Choosing among finalists by upper confidence bounds (Auer, Cesa-Bianchi and Fischer 2002)."""

from dataclasses import dataclass

import numpy as np

from robotrl.learn.method import Array

FINALISTS = 3
_SHARE_OF_TRIALS = 0.08
_MOST_TRIALS = 12
_SHORTEST_SEARCH = 8


def bandit_trials(trials: int) -> int:
    """How many of a search's last trials go to the finalists."""
    if trials < _SHORTEST_SEARCH:
        return 0
    return min(max(round(_SHARE_OF_TRIALS * trials), 2), _MOST_TRIALS)


@dataclass(frozen=True)
class Finalists:
    """The finalists' scores so far. What the search made of one counts as one walk of it."""

    scores: Array  # each finalist's, as now estimated
    walks: Array
    noise: float  # of one walk

    def next_finalist(self) -> int:
        """Chooses by UCB1, with the noise in place of its rewards' range of 1."""
        bonuses = self.noise * np.sqrt(2 * np.log(self.walks.sum()) / self.walks)
        return int((self.scores + bonuses).argmax())

    def ranking(self) -> list[int]:
        """Ranks by score less its standard error, so that one lucky walk does not win."""
        bounds = self.scores - self.noise / np.sqrt(self.walks)
        return sorted(range(len(bounds)), key=lambda finalist: -bounds[finalist])
