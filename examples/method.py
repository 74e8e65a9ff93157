"""A learning method of your own.

robotrl tune --method examples/method.py:HillClimber
"""

import math


class HillClimber:
    """Tries random steps from the best point so far. Each entry of a point runs from 0 to 1."""

    def __init__(self, start, rng):
        self.best, self.best_score, self.rng = start, -math.inf, rng

    def ask(self):
        return (self.best + self.rng.normal(0, 0.1, len(self.best))).clip(0, 1)

    def tell(self, point, score):
        if score > self.best_score:
            self.best, self.best_score = point, score

    def recommend(self):
        return self.best
