"""Finding, reading and importing tasks."""
