"""An objective of your own.

robotrl tune --objective examples/objective.py:quick_and_thrifty
"""


def quick_and_thrifty(metrics):
    """Scores one walk. Higher is better, and here a watt is worth 2 cm/s."""
    return metrics["long_walk_m_s"] - 0.02 * metrics["power_w"]
