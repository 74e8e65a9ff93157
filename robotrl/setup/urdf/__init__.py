"""Importing a URDF as a robot file, by reasoning from its kinematics."""
