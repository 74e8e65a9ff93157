"""A run's records: their fields, their storage, and what they add up to."""
