"""Graders judge what an agent left, in a fresh sandbox."""
