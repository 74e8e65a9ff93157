"""The drivers for Feetech and Dynamixel serial bus servos."""
