"""Runs a plan on the workers of a Dask cluster.

A trial is never a Dask task, since Dask runs a task again when it sees fit. The scheduler only lists the workers and
carries messages to them. The client decides where each trial runs, and records each hand-over before it is made.
"""
