"""What every command that walks shares: opening a bench, executing, resuming and reporting."""
