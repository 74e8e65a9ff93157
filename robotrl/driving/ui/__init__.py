"""Driving by hand: the keys, the gamepad and the live view."""
