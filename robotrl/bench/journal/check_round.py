"""A check's place among a run's checks, which decides how sure its verdict must be."""

from dataclasses import dataclass, replace

from robotrl.bench.journal.records import Comparison


@dataclass(frozen=True)
class CheckRound:
    """How many pairs a check set out to walk, and how many tries at a verdict failed before it."""

    most_pairs: int
    failed_tries: int = 0
    judged_pairs: int = 0  # of the longest verdict so far, which a correction may have undone

    def is_complete(self, pairs: int) -> bool:
        """Whether it ran to its end, so that nobody chose a lucky moment to stop."""
        return max(pairs, self.judged_pairs) >= self.most_pairs

    def after(self, comparison: Comparison | None) -> "CheckRound":
        """The round of another try, after this verdict or none.

        A try that showed a difference passes its risk on: if that was chance, the run has its
        false verdict already.
        """
        low, high = comparison.gain_interval if comparison else (0, 0)
        return replace(self, failed_tries=self.failed_tries + (low <= 0 <= high))
