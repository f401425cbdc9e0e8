"""Frozen models, small protocols, stops and faults. Depends on nothing else in the package."""
