"""Where things are inside a sandbox. The same on every backend."""

WORKSPACE = "/workspace"
HOME = "/home/agent"
TMP = "/tmp"

AGENT = "/opt/agent"
ADAPTER = "/opt/adapter"
KEEPER = "/opt/keeper"
PYTHON = "/opt/python"
"""The virtual environment with pytest and a task's pip packages."""
GRADER = "/tmp/trialbox-grader"
"""A grader's own modules. It is on Python's import path, and exists only while grading."""

GATEWAY_PORT = 28417
"""Below the ephemeral range, and not a port that a task's own server is likely to want."""
GATEWAY_URL = f"http://127.0.0.1:{GATEWAY_PORT}"
