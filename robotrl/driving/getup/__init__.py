"""`robotrl getup`: learn to get up in randomised twins, and try it on fresh falls."""
