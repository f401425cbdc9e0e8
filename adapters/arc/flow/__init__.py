"""All of the adapter that does not depend on the agent."""
