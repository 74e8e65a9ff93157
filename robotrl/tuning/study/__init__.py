"""`robotrl study`: dry runs of several methods or settings, each on the same seeds."""
