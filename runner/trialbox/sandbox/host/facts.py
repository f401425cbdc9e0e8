"""What a backend that runs on this machine can say of it, and which tasks it must refuse."""

import os
from typing import Any

import psutil

from trialbox.core.errors import InputError
from trialbox.core.limits import MB
from trialbox.core.placeholders import machine_name
from trialbox.core.task import Task


def this_machine() -> dict[str, Any]:
    cpus = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return {"machine": machine_name(), "cpus": cpus, "memory_mb": psutil.virtual_memory().total // MB}


def refuse_environment(task: Task | None, backend: str, keys: tuple[str, ...], other_fix: str = "") -> None:
    for key in keys:
        if task and getattr(task.environment, key):
            fix = f"Use --backend docker{other_fix}."
            raise InputError(f"task {task.ref.id}: {backend} cannot provide environment.{key}. {fix}")
