"""Seatbelt: macOS's own sandbox, through sandbox-exec."""
