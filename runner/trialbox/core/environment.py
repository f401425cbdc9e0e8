"""What a sandbox is made from."""

from typing import Annotated, Self

from pydantic import AfterValidator, model_validator

from trialbox.core.frozen import Frozen
from trialbox.core.placeholders import fill, machine_marks


def _one_package(name: str) -> str:
    if not name[:1].isalnum() and not name.startswith("@"):
        raise ValueError(f"{name!r} is not a package name")
    return "".join(name.split())


Package = Annotated[str, AfterValidator(_one_package)]


class Environment(Frozen):
    """A task's `[environment]`. With no key set it has bash, git, Python and pytest."""

    pip: tuple[Package, ...] = ()
    apt: tuple[Package, ...] = ()
    image: str | None = None
    dockerfile: str | None = None

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if sum(map(bool, (self.pip or self.apt, self.image, self.dockerfile))) > 1:
            raise ValueError("give packages, an image or a dockerfile, and only one of them")
        return self


class Install(Frozen):
    """An adapter's `[install]`: the agent program, which ends up under /opt/agent."""

    npm: tuple[Package, ...] = ()
    needs: dict[str, Package] = {}
    """Programs that the agent calls, each with the Debian package that has it."""
    image: str | None = None
    """The shipped images/NAME that makes the agent's own image."""
    check: tuple[str, ...] = ()
    """A command that succeeds when the program can start."""

    def packages(self, machine: str) -> list[str]:
        return [fill(package, machine_marks(machine)) for package in self.npm]
