"""The images of a run, and what each is built from."""

import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path

from docker.errors import APIError

from trialbox import assets
from trialbox.core import layout
from trialbox.core.agent import Agent
from trialbox.core.errors import InputError
from trialbox.core.frozen import digest_of
from trialbox.core.once import Once
from trialbox.core.sandbox import Say
from trialbox.core.task import Task
from trialbox.core.tree import Tree, overlay, read_tree
from trialbox.sandbox import contents
from trialbox.sandbox.docker import host
from trialbox.sandbox.docker.builder import Builder, Image
from trialbox.sandbox.tools import run_tool
from trialbox.settings import Settings

DEBIAN_RELEASE = "trixie"


def _shipped(name: str) -> Tree:
    return read_tree(assets.IMAGES / name)


class Images:
    def __init__(self, builder: Builder, settings: Settings, machine: str) -> None:
        self._builder, self._settings, self._machine = builder, settings, machine
        self._once: Once[Image] = Once()

    def _mirror(self) -> str:
        return self._settings.debian_mirror or host.debian_mirror()

    def _for_apt(self) -> tuple[Tree, Mapping[str, str]]:
        security = "" if self._settings.debian_mirror else host.debian_mirror("Debian-Security")
        mirrors = {"DEBIAN_MIRROR": self._mirror(), "SECURITY_MIRROR": security}
        return overlay(host.certificates(), _shipped("apt")), mirrors

    def _for_packages(self) -> tuple[Tree, Mapping[str, str]]:
        files, arguments = self._for_apt()
        return overlay(files, host.mirrors()), arguments

    def debian(self, say: Say) -> Image:
        """From a registry, or where none can be reached, from a Debian mirror."""
        name = self._settings.debian_image
        made = f"trialbox/debian:{DEBIAN_RELEASE}-{digest_of(name)}"
        if image := self._builder.find(made) or self._builder.find(name):
            return image
        try:
            return self._builder.image(name, lambda: self._builder.pull(name, say))
        except (APIError, InputError) as error:
            if not shutil.which("mmdebstrap"):
                raise InputError(
                    f"cannot pull {name}: {getattr(error, 'explanation', error)}\nInstall mmdebstrap, and the image "
                    "will be made from a Debian mirror; or load it with `docker load`; or use --backend bwrap."
                ) from None
        return self._builder.image(made, lambda: self._bootstrap(made, say))

    def _bootstrap(self, tag: str, say: Say) -> None:
        say("debian: no registry can be reached, so making it from a Debian mirror")
        with tempfile.TemporaryDirectory() as folder:
            archive = Path(folder, "debian.tar")
            options = ["--variant=apt", "--include=ca-certificates", DEBIAN_RELEASE, str(archive)]
            run_tool(["mmdebstrap", *options, *filter(None, [self._mirror()])], "debian", say)
            with archive.open("rb") as file:
                self._builder.load(tag, file)

    def base(self, say: Say) -> Image:
        def extras() -> tuple[Tree, Mapping[str, str]]:
            files, arguments = self._for_apt()
            return overlay(
                files, {f"python/{path}": entry for path, entry in contents.python_tree().items()}
            ), arguments

        def build() -> Image:
            arguments = {"DEBIAN": self.debian(say).id, "PYTEST": digest_of(contents.pytest_versions())}
            return self._builder.build("base", _shipped("base"), say, arguments, extras)

        return self._once.get("base", build)

    def keeper(self, say: Say) -> Image:
        def build() -> Image:
            context = overlay(_shipped("keeper"), contents.keeper_tree())
            return self._builder.build("keeper", context, say, {"BASE": self.base(say).id})

        return self._once.get("keeper", build)

    def adapter(self, agent: Agent) -> Image:
        folder = layout.ADAPTER.lstrip("/")
        files = {f"{folder}/{path}": entry for path, entry in contents.adapter_tree(agent).items()}
        return self._builder.files("adapter", overlay(files))

    def packages(self, agent: Agent, say: Say) -> Image:
        """The agent's program under /opt/agent, and nothing else."""
        packages = " ".join(agent.manifest.install.packages(self._machine))
        arguments = {"BASE": self.base(say).id, "NPM": packages}
        name = f"{agent.manifest.install.image or 'agent'}-packages"
        return self._builder.build(name, _shipped("packages"), say, arguments, self._for_packages)

    def agent(self, name: str, agent: Agent, say: Say) -> Image:
        arguments = {"BASE": self.base(say).id, "PACKAGES": self.packages(agent, say).id}
        return self._builder.build(name, _shipped(name), say, arguments)

    def environment(self, task: Task, say: Say) -> Image:
        environment = task.environment
        if name := environment.image:
            return self._builder.image(name, lambda: self._builder.pull(name, say))
        if environment.dockerfile:
            return self._builder.build(
                "task", task.build_context, say, {}, dockerfile=Path(environment.dockerfile).name
            )
        arguments = {"BASE": self.base(say).id, "APT": " ".join(environment.apt), "PIP": " ".join(environment.pip)}
        return self._builder.build("environment", _shipped("environment"), say, arguments, self._for_packages)
