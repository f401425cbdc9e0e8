"""Starts mini-swe-agent with the prompt from stdin. It takes one only as an argument, which the kernel would cap."""

import runpy
import sys

sys.argv[1:] += [f"--task={sys.stdin.read()}"]
runpy.run_module("minisweagent.run.mini", run_name="__main__")
