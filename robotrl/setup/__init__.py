"""Checking and calibrating a robot."""
