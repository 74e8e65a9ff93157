"""The driver for a Petoi Bittle on stock OpenCat firmware, with a NyBoard or a BiBoard."""
