"""Learning a steering reflex."""
