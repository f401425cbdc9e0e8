"""What the backends that run on the host's own tools share."""
