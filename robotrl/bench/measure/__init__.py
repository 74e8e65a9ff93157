"""Speed sensors."""
