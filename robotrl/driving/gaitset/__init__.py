"""Growing a gait into a set for driving."""
