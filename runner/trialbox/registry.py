"""Name to implementation. Every plugin, built-in or not, is an entry point, imported on first use."""

from functools import cache
from importlib.metadata import EntryPoints, entry_points
from typing import Any, Literal

from trialbox.core.errors import InputError, suggest

Group = Literal["backends", "protocols", "graders", "task_formats", "importers", "reports", "executors"]


@cache
def _installed() -> Any:
    return entry_points()


@cache
def _group(group: Group) -> EntryPoints:
    return EntryPoints(_installed().select(group=f"trialbox.{group}"))


def names(group: Group) -> list[str]:
    return sorted(_group(group).names)


def versions(group: Group) -> list[str]:
    """Of the packages that its plugins come from."""
    packages = {point.dist for point in _group(group) if point.dist}
    return sorted(f"{package.name} {package.version}" for package in packages)


@cache
def load(group: Group, name: str) -> Any:
    if name not in names(group):
        kind = group.removesuffix("s").replace("_", " ")
        raise InputError(f"unknown {kind} {name!r}. {suggest(name, names(group))}")
    return _group(group)[name].load()
