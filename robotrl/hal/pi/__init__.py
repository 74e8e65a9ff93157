"""`robotrl bridge`: the firmware's job, done by a robot's own Raspberry Pi. Linux only."""
