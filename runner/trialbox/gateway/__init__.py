"""The one way from a sandbox to a model. It holds the key, pins the model and counts."""
