"""What the shell offers for a half-typed word."""

from collections.abc import Iterable
from pathlib import Path

import click
from click.shell_completion import CompletionItem


def _offer(names: Iterable[str], typed: str) -> list[CompletionItem]:
    """A shell offers either our words or its own paths."""
    known = [name for name in names if name.startswith(typed)]
    folders = (f"{path.name}/" for path in Path().iterdir() if path.is_dir() and path.name.startswith(typed))
    words = sorted({*known, *(name for name in folders if name[0] != ".")}) if known else ()
    return list(map(CompletionItem, words)) or [CompletionItem(typed, type="file")]


def suites(_context: click.Context, _parameter: click.Parameter, typed: str) -> list[CompletionItem]:
    from trialbox import assets, loaded

    return _offer((*assets.names(assets.DATASETS), *loaded.named(loaded.SUITES)), typed)


def agents(_context: click.Context, _parameter: click.Parameter, typed: str) -> list[CompletionItem]:
    from trialbox import assets, loaded

    return _offer((*assets.names(assets.ADAPTERS), *loaded.named(loaded.AGENTS)), typed)


def backends(_context: click.Context, _parameter: click.Parameter, typed: str) -> list[str]:
    from trialbox import registry

    return [name for name in ("auto", *registry.names("backends")) if name.startswith(typed)]
