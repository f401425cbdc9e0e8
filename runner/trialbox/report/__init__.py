"""One view of a run, and its outputs."""
