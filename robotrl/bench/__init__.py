"""The experiment loop: trials, plans, objectives and the check."""

FEWEST_PAIRS = 2  # of a check, for an interval to exist
