"""The `arc` protocol: an ARC-Bench adapter, called as the platform calls it."""
