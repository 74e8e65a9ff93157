"""The experiment loop: trials, plans, objectives and the check."""
