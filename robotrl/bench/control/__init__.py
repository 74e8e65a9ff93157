"""Controllers that steer a robot while it walks."""
