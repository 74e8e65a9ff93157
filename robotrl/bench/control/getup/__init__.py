"""Getting up after a fall: the poses, the policy that chooses among them, and its use."""
