"""submit and status."""

import json
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from trialbox.core.errors import InputError

if TYPE_CHECKING:
    from trialbox.arc.platform_api import Platform
    from trialbox.arc.platform_runs import Run

URL, EMAIL, PASSWORD, API_KEY = "ARCBENCH_URL", "ARCBENCH_EMAIL", "ARCBENCH_PASSWORD", "ARCBENCH_API_KEY"
_say = partial(click.echo, err=True)


def _shared_options(command: Callable[..., None]) -> Any:
    command = click.option("--json", "as_json", is_flag=True, help="Print the run as the platform gives it.")(command)
    command = click.option("--wait", is_flag=True, help="Follow the run to its end.")(command)
    return click.option("--url", metavar="URL", help=f"The platform's https address.  [default: ${URL}]")(command)


@click.command()
@click.argument("archive", metavar="ZIP", type=click.Path(exists=True, path_type=Path))
@click.option("--task", required=True, metavar="ID", help="The platform's id, such as ticketbooking or smoke--counter.")
@click.option("--catalog", type=click.Choice(["playground", "competition", "my_tasks"]), help="[default: by the id]")
@click.option("--name", help="What the platform calls the submission.  [default: the zip's name]")
@click.option("--model", help="The model that the platform records.")
@click.option("--base-url", metavar="URL", help="The model service that the key is for.  [default: the platform's]")
@click.option("--api-key-env", default=API_KEY, show_default=True, metavar="VAR", help="The variable with that key.")
@click.option("--attempt", default=1, type=click.IntRange(1), metavar="N", help="Pay for an Nth run of the same zip.")
@_shared_options
def submit(
    archive: Path,
    name: str | None,
    api_key_env: str,
    attempt: int,
    url: str | None,
    wait: bool,
    as_json: bool,
    **terms: Any,
) -> None:
    """Upload a zip and start a paid run. The same command never starts a second one.

    It signs in with $ARCBENCH_EMAIL and $ARCBENCH_PASSWORD, or asks.
    """
    from trialbox.arc import submitting
    from trialbox.arc.upload import Upload, read_archive
    from trialbox.settings import variables

    address = _address(url)
    if terms.get("base_url") and not re.fullmatch(r"https://[^/@\s]+(/\S*)?", terms["base_url"]):
        raise InputError(
            "--base-url must begin with https:// and hold no password, since the platform sends the key there."
        )
    key = _credential(api_key_env, "Model API key, which the platform will keep").strip()
    content, runtime = read_archive(archive, key, variables())
    upload = Upload(content, runtime, name=name or archive.stem, api_key=key, **terms)
    with _session(
        address, "Run the same command again: it goes on from here, and starts no second run.", key
    ) as platform:
        _finish(platform, submitting.submit(platform, upload, attempt, _say), wait, as_json)


@click.command()
@click.argument("run_id", metavar="[RUN]", required=False)
@_shared_options
def status(run_id: str | None, url: str | None, wait: bool, as_json: bool) -> None:
    """Show a run on the platform. By default it is the last one submitted from here."""
    from trialbox.arc.platform_reading import patiently, read_run
    from trialbox.arc.platform_runs import ID
    from trialbox.arc.receipts import read_receipts, receipts_path

    if run_id is not None and not re.fullmatch(ID, run_id):
        raise InputError(f"{run_id!r} is not a run's id, which looks like 3f9a1c07be52.")
    with _session(_address(url), "Try again later.") as platform:
        if not (chosen := run_id or read_receipts(receipts_path(platform.address, platform.email)).last):
            raise InputError("this account has submitted nothing from this machine. Name a run.")
        _finish(platform, patiently(lambda: read_run(platform, chosen), _say), wait, as_json)


def _address(url: str | None) -> str:
    from trialbox.arc.platform_api import api_address
    from trialbox.settings import variables

    if not (given := variables().get(URL) if url is None else url):
        raise InputError(f"name the platform with --url or {URL}. There is no default, since a run costs money.")
    return api_address(given)


def _credential(variable: str, question: str, is_secret: bool = True) -> str:
    from trialbox.settings import variables

    return variables().get(variable) or _ask(
        question, f"set {variable}, or run this in a terminal to be asked.", is_secret
    )


def _ask(question: str, otherwise: str, is_secret: bool = False) -> str:
    if not sys.stdin.isatty():
        raise InputError(otherwise)
    return str(click.prompt(question, hide_input=is_secret, err=True))


@contextmanager
def _session(address: str, advice: str, key: str = "") -> Iterator["Platform"]:
    from trialbox.arc.platform_api import Platform, UnsettledError
    from trialbox.arc.platform_reading import patiently

    email, password = _credential(EMAIL, "Email", is_secret=False).strip(), _credential(PASSWORD, "Password")
    unverified = "the account's email is not verified. Run this in a terminal, and enter the code that is sent to it."
    with Platform(address, email, password, key) as platform:
        try:
            patiently(lambda: platform.sign_in(lambda: _ask(f"The code sent to {email}", unverified).strip()), _say)
            yield platform
        except UnsettledError as error:
            raise click.ClickException(f"{error}\n{advice}") from None


def _finish(platform: "Platform", run: "Run", wait: bool, as_json: bool) -> None:
    from trialbox.arc.platform_api import DeniedError
    from trialbox.arc.platform_reading import wait_for
    from trialbox.report.tables import printable

    try:
        run = wait_for(platform, run, _say) if wait else run
    except DeniedError as error:  # Not status 2, which says that nothing was spent.
        raise click.ClickException(f"run {run.id} can no longer be read: {error}") from None
    if as_json:
        click.echo(platform.without_key(json.dumps(run.model_dump(exclude_unset=True), indent=2)))
    else:
        click.echo(platform.without_key("\n".join(map(printable, run.lines()))))
    sys.exit(run.has_failed)


COMMANDS: list[click.Command] = [submit, status]
