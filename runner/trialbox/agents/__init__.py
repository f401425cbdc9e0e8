"""Finding adapters, and starting the agents that they describe."""
