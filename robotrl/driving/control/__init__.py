"""What turns commands into a walk, and what holds it back."""
