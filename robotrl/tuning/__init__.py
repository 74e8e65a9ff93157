"""Tuning: the search, its rehearsal, studies of methods, and fitting the twin to a run."""
