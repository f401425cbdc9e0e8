"""doctor and clean."""

from pathlib import Path
from typing import Any

import click

from trialbox.cli import options


@click.command()
@options.backend
@options.config
def doctor(config: Path | None, **flags: Any) -> None:
    """Launch each backend, test its seal from inside, and say how to mend what fails.

    Exits 1 if `run` would find no backend to use.
    """
    from trialbox import registry
    from trialbox.cli.display import display
    from trialbox.core.errors import InputError
    from trialbox.sandbox.choose import NoBackendError, candidates, choose_backend
    from trialbox.sandbox.selftest import self_test
    from trialbox.settings import load_settings

    settings, working = load_settings(flags, config), []
    wanted = candidates(settings)
    registry.load("backends", wanted[0])
    for name in dict.fromkeys((*wanted, *(registry.names("backends") if settings.backend == "auto" else ()))):
        try:
            with (
                choose_backend(settings.model_copy(update={"backend": name})) as (backend, isolation),
                display() as shown,
            ):
                self_test(backend, isolation, backend.prepare(None, None, shown.preparing))
        except InputError as error:
            click.echo(f"{name}: not usable: {error.problems[name] if isinstance(error, NoBackendError) else error}")
            continue
        working.append(name)
        click.echo(
            f"{name} {isolation.version}: works. Not enforced: {', '.join(isolation.not_enforced) or 'nothing'}."
        )
    chosen = next((name for name in wanted if name in working), None)
    click.echo(f"A run would use {chosen}." if chosen else "A run would find no backend to use.")
    raise click.exceptions.Exit(0 if chosen else 1)


@click.command()
@click.option("--keep-caches", is_flag=True, help="Remove only leftovers. Preparing again needs a network.")
@click.option("--backend", metavar="NAME", help="Only this backend's.")
@options.config
def clean(keep_caches: bool, config: Path | None, **flags: Any) -> None:
    """Remove trialbox's leftover sandboxes, images, volumes and cached environments. Results are never touched."""
    from trialbox.sandbox.cleaning import clean
    from trialbox.settings import load_settings

    click.echo("\n".join(clean(load_settings(flags, config), keep_caches)) or "Nothing to remove.")
