"""Puts a bench together from the user's options: robot, gaits, guard and sensor."""
