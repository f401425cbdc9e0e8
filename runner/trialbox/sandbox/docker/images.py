"""The images of a run, and what each is built from."""

import shutil
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from docker.errors import APIError

from trialbox import assets
from trialbox.core import layout
from trialbox.core.agent import Agent
from trialbox.core.environment import Packages
from trialbox.core.errors import InputError
from trialbox.core.frozen import digest_of
from trialbox.core.once import Once
from trialbox.core.sandbox import Say
from trialbox.core.task import Task
from trialbox.core.tree import Tree, overlay, read_tree, under
from trialbox.sandbox import contents, installs, web
from trialbox.sandbox.docker import host
from trialbox.sandbox.docker.builder import Builder, Image
from trialbox.sandbox.shipping.parts import ROOT, Part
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
        return overlay(files, host.mirrors()), {**arguments, "CONDA_MIRROR": self._settings.conda_mirror or ""}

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
            return overlay(files, under("python", contents.python_tree())), arguments

        def build() -> Image:
            arguments = {"DEBIAN": self.debian(say).id, "PYTEST": digest_of(contents.pytest_versions())}
            return self._builder.build("base", _shipped("base"), say, arguments, extras)

        return self._once.get("base", build)

    def keeper(self, base: Image, say: Say) -> Image:
        def build() -> Image:
            context = overlay(_shipped("keeper"), contents.keeper_tree())
            return self._builder.build("keeper", context, say, {"BASE": base.id})

        return self._once.get("keeper", build)

    def of(self, part: Part, say: Say) -> Image:
        if part.servers:
            return self.packages("mcp", part.servers, layout.SERVERS, say)
        if part.agent:
            return (self.program if part.place == layout.AGENT else self.project)(part.agent, say)
        if not part.task:
            return self.base(say)
        if part.place == ROOT:
            return self.environment(part.task, say)
        return self.web(part.task.environment.web_packages, say)[part.place]

    def adapter(self, agent: Agent) -> Image:
        folder = layout.ADAPTER.lstrip("/")
        files = under(folder, contents.adapter_tree(agent))
        return self._builder.files("adapter", overlay(files))

    def packages(self, name: str, packages: Packages, folder: str, say: Say) -> Image:
        """That one folder, and nothing else."""
        has_node = any(spec.startswith("nodejs") for spec in packages.conda)
        installer = ["python3-pip"] * bool(packages.conda) + ["npm"] * bool(packages.npm and not has_node)
        arguments = {"BASE": self.base(say).id, "FOLDER": folder, "PACKAGES": packages.as_json(self._machine)}
        arguments["INSTALLER"] = " ".join(installer)
        return self._builder.build(f"{name}-packages", _shipped("packages"), say, arguments, self._for_packages)

    def web(self, packages: Sequence[str], say: Say) -> dict[str, Image]:
        """By the folder that each holds."""
        runtime = self.packages("web", web.RUNTIME, layout.WEB, say)
        arguments = {"BASE": self.base(say).id, "WEB": runtime.id, "PACKAGES": " ".join(packages)}
        stock = self._builder.build("stock", _shipped("web"), say, arguments, self._for_packages)
        return {layout.WEB: runtime, layout.STOCK: stock}

    def program(self, agent: Agent, say: Say) -> Image:
        """An image that has the agent's program under /opt/agent."""
        install = agent.manifest.install
        if not install.dockerfile:
            return self.packages(install.image or "agent", install, layout.AGENT, say)
        arguments = {"BASE": self.base(say).id, "VERSION": agent.manifest.version}
        return self._builder.build("agent", contents.adapter_tree(agent), say, arguments, dockerfile=install.dockerfile)

    def project(self, agent: Agent, say: Say) -> Image:
        """An ARC adapter's own dependencies, under /opt/project."""
        return self._installed(installs.of_adapter(agent), self.base(say), self.program(agent, say), say)

    def _installed(self, job: installs.Installation, base: Image, packages: Image, say: Say) -> Image:
        arguments = {"BASE": base.id, "PACKAGES": packages.id, "RUNTIME": f"{job.packages}/runtime"}
        arguments |= {"FOLDER": job.folder, "SCRIPT": job.script, "ARGUMENT": job.argument}
        context = overlay(_shipped("project"), job.files)
        return self._builder.build("project", context, say, arguments, self._for_packages)

    def agent(self, agent: Agent, name: str, say: Say) -> Image:
        """The shipped image of its own, for tasks in the default environment."""
        arguments = {"BASE": self.base(say).id, "PACKAGES": self.program(agent, say).id}
        return self._builder.build(name, _shipped(name), say, arguments)

    def environment(self, task: Task, say: Say) -> Image:
        environment = task.environment
        if name := environment.image:
            return self._builder.image(name, lambda: self._builder.pull(name, say))
        if environment.dockerfile:
            return self._builder.build(
                "task", task.build_context, say, {}, dockerfile=Path(environment.dockerfile).name
            )
        image, apt = self.base(say), (*environment.apt, *web.DEBIAN_PACKAGES * environment.web)
        if apt or environment.default_pip:
            arguments = {"BASE": image.id, "APT": " ".join(apt), "PIP": " ".join(environment.default_pip)}
            image = self._builder.build("environment", _shipped("environment"), say, arguments, self._for_packages)
        if environment.tools:
            tools = self.packages("tools", environment.tools, layout.TOOLS, say)
            arguments = {"BASE": image.id, "PACKAGES": tools.id, "SEARCH": contents.TOOLS_PATH}
            image = self._builder.build("tools", _shipped("tools"), say, arguments)
            if environment.lock:
                installed = self._installed(installs.of_workspace(task), image, tools, say)
                arguments = {"BASE": image.id, "PACKAGES": installed.id, "SEARCH": installs.LOCK_PATH}
                image = self._builder.build("lock", _shipped("lock"), say, arguments)
        return image
