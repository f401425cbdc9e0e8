"""Sealed places to run a command: the backends, and the keeper that they share."""
