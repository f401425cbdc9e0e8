"""What the pages refer to exists: links, commands, flags and settings."""

import re
from urllib.parse import unquote, urlsplit

import click
import pytest

from support.manual import PAGES, commands, scripts, spans, tokens
from trialbox.assets import CHECKOUT
from trialbox.cli.main import trialbox
from trialbox.settings import Settings

README, RUNNING = CHECKOUT / "README.md", CHECKOUT / "docs/running.md"
OTHERS = [*CHECKOUT.glob("datasets/*/README.md"), *CHECKOUT.glob("examples/*/README.md")]


def each_of(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: str(page.relative_to(CHECKOUT)))


def links(page):
    addresses = [span.attrs["href"] for span in spans(page, "link_open")]
    addresses += [span.attrs["src"] for span in spans(page, "image")]
    local = (address for address in map(urlsplit, addresses) if not address.scheme)
    return [((page.parent / unquote(to.path or page.name)).resolve(), to.fragment) for to in local]


def anchors(page):
    """As GitHub names them."""
    titles = (tokens(page)[at + 1].content for at, token in enumerate(tokens(page)) if token.type == "heading_open")
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def resolved(words):
    command, words = trialbox, list(words)
    while isinstance(command, click.Group) and words and words[0].islower() and words[0][0] != "-":
        name = words.pop(0)
        command = command.get_command(click.Context(command), name)
        assert command, f"there is no command {name}"
    return command, words


def flags(command):
    """Of a group, those of its commands too."""
    context = click.Context(command)
    names = command.list_commands(context) if isinstance(command, click.Group) else ()
    own = {flag for option in command.get_params(context) for flag in (*option.opts, *option.secondary_opts)}
    return own.union(*(flags(command.get_command(context, name)) for name in names))


@each_of(PAGES + OTHERS)
def test_links(page):
    broken = [(to, at) for to, at in links(page) if not to.exists() or (at and at not in anchors(to))]
    assert not broken


def test_the_readme_leads_to_every_page():
    assert set(CHECKOUT.glob("docs/*.md")) <= {to for to, _ in links(README)}


@each_of(PAGES + OTHERS)
def test_commands(page, monkeypatch):
    monkeypatch.setattr(click.Path, "convert", lambda _, path, *__: path)  # The files are the reader's.
    for script in scripts(page):
        for command, words in map(resolved, commands(script)):
            assert not isinstance(command, click.Group), script
            command.make_context(command.name, words)
    for span in spans(page, "code_inline"):
        for command, words in map(resolved, commands(span.content)):
            assert set(re.findall(r"--[a-z-]+", " ".join(words))) <= flags(command), span.content


def test_every_command_and_setting_is_listed():
    listed = [span.content for span in spans(RUNNING, "code_inline")]
    assert set(trialbox.commands) <= {text.removeprefix("trialbox ").split()[0] for text in listed}
    assert set(Settings.model_fields) <= set(listed)
