"""The twin as a chain of simulated bus servos."""
