"""What a bubblewrap sandbox's root is made of: the host's tools, or an exported image."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from trialbox import assets
from trialbox.core import layout
from trialbox.core.agent import Agent
from trialbox.core.environment import Environment, Packages
from trialbox.core.errors import InputError
from trialbox.core.frozen import digest_of
from trialbox.core.placeholders import machine_name
from trialbox.core.sandbox import Root, Say
from trialbox.core.shipment import PackedImage
from trialbox.core.task import Task
from trialbox.core.tree import tree_digest, write_tree
from trialbox.sandbox import contents, web
from trialbox.sandbox.bwrap import browser
from trialbox.sandbox.bwrap.images import Export, Images, held_export, users_export
from trialbox.sandbox.choose import Context
from trialbox.sandbox.host.cache import HostCache
from trialbox.sandbox.host.facts import refuse_environment
from trialbox.sandbox.installs import of_adapter
from trialbox.sandbox.shipping import parts
from trialbox.sandbox.shipping.shelf import Held, Shelf
from trialbox.sandbox.tools import run_tool
from trialbox.sandbox.workplace import is_root, variables_of, workplace_of

if TYPE_CHECKING:
    from trialbox.sandbox.shipping.blobs import BlobFolder

IMAGE = parts.ROOT
"""The place, among a root's mounts, of an exported image."""


class Roots:
    def __init__(self, context: Context, confined: Callable[[], Sequence[str]]) -> None:
        """`confined` gives bubblewrap, with the arguments that show it the system's folders."""
        self._settings, self._confined = context.settings, confined
        self.shelf = Shelf(context.holdings, machine_name(), context.settings, is_host=True)
        self.cache = HostCache(context.settings, contents.SYSTEM_PATH, mounts=True)
        self._images = Images(context, self.cache)

    @cached_property
    def _python(self) -> str:
        """One that lies in the system's folders, since a sandbox sees no others."""
        for name in ("python3", *(f"python3.{minor}" for minor in range(16, 10, -1))):
            for folder in ("/usr/bin", "/usr/local/bin"):
                real = os.path.realpath(f"{folder}/{name}")
                if re.fullmatch(r"/usr/.*/python3\.(1[1-9]|[2-9]\d)", real) and os.access(real, os.X_OK):
                    return real
        raise InputError("sandboxes need Python 3.11 or later under /usr. Install your system's python3 package.")

    def bare(self) -> Root:
        """The keeper alone."""
        return self._root({layout.KEEPER: self._keeper(False, lambda _: None)})

    def prepare(self, task: Task | None, agent: Agent | None, say: Say, servers: Packages | None = None) -> Root:
        held = self.shelf.find(task, agent, servers)
        if task and self._settings.rootfs and IMAGE in held:
            raise InputError(f"task {task.ref.id} has its environment from a bundle. Leave out --rootfs.")
        if agent and parts.is_root_of(agent, task) and layout.AGENT in held:
            held[IMAGE] = held[layout.AGENT]
        root = self._prepare(task, agent, say, servers, held)
        if task and task.environment.lock and IMAGE not in held:
            from trialbox.sandbox.bwrap.project import with_lock

            root = with_lock(root, task, self.cache, self._confined(), say)
        if agent and agent.project and layout.PROJECT not in held:
            from trialbox.sandbox.bwrap.project import with_installed

            root = with_installed(root, of_adapter(agent), self.cache, self._confined(), say)
        return root

    def pack(self, wanted: Sequence[parts.Part], blobs: "BlobFolder", say: Say) -> dict[str, PackedImage]:
        from trialbox.sandbox.bwrap.packing import HostPacker

        packer, images, of_engine = HostPacker(blobs, say), {}, []
        for part in wanted:
            if part.task and self._needs_engine(part.task):
                of_engine.append((self._images.engine_for(part.task), part))
            else:
                root = self.prepare(part.task, part.agent, say, part.servers)
                images[part.key] = packer.image(part, root, self._users_archive(part.task))
        return images | (of_engine[0][0].pack([part for _, part in of_engine], blobs, say) if of_engine else {})

    def receive(self, images: Sequence[Held], say: Say) -> None:
        """How an image is unpacked depends on the task, so that waits. This only proves that it can be."""
        from trialbox.sandbox.shipping.flattening import require_unpackable

        say("images: checking")
        require_unpackable(images, self._settings.cache_dir)

    def _prepare(
        self, task: Task | None, agent: Agent | None, say: Say, servers: Packages | None, held: Mapping[str, Held]
    ) -> Root:
        environment = task.environment if task else Environment()
        export = held_export(held[IMAGE]) if IMAGE in held else self._export(task, say)
        mounts = {place: self._images.folder_of(one, place, say) for place, one in held.items() if place != IMAGE}
        mounts = self.cache.agent(agent, servers, say, mounts, sees_host=IMAGE not in held)
        if export:
            root = self._on_image(task, export, mounts, say)
            if layout.WEB not in held:
                return root
            env = root.env | web.variables(root.env["PATH"], root.env.get("CHROME_BIN", web.DEBIAN_CHROMIUM))
            digest = web.digest_with(root.digest, held[layout.WEB].image.id, held[layout.STOCK].image.id)
            return root.model_copy(update={"env": env, "digest": digest})
        python = self.cache.python(self._python, environment.default_pip, say)
        mounts = {layout.KEEPER: self._keeper(False, say), layout.PYTHON: python} | mounts
        mounts |= self.cache.tools(task, say)
        return self._for_web(mounts, environment, say) if environment.web else self._root(mounts)

    def _for_web(self, mounts: dict[str, Path], environment: Environment, say: Say) -> Root:
        chromium = browser.find_chromium(self._settings.chromium)
        root = self._root(mounts | self.cache.web(environment.web_packages, say) | browser.browser_mounts(chromium))
        env = root.env | web.variables(root.env["PATH"], f"{browser.FOLDER}/{chromium.name}")
        return root.model_copy(update={"env": env, "digest": "host:" + digest_of(root.digest, chromium.stat().st_size)})

    def _users_archive(self, task: Task | None) -> Path | None:
        if task and (task.environment.image or task.environment.dockerfile):
            return self._settings.exported_images.get(task.environment.image or "")
        return self._settings.rootfs

    def _needs_engine(self, task: Task) -> bool:
        return bool(task.environment.image or task.environment.dockerfile) and not self._users_archive(task)

    def _export(self, task: Task | None, say: Say) -> Export | None:
        refuse_environment(task, "bubblewrap", ("apt",))
        if task and self._needs_engine(task):
            return self._images.from_engine(task, say)
        if not (archive := self._users_archive(task)):
            return None
        refuse_environment(task, "an exported image", ("pip", "npm", "conda", "web"), ", or leave out --rootfs")
        return users_export(archive)

    def _on_image(self, task: Task | None, export: Export, mounts: dict[str, Path], say: Say) -> Root:
        place = workplace_of(task, export.config, self._settings.writable_system)
        if task and (other := next((user for user in place.users.values() if not is_root(user)), None)):
            raise InputError(
                f"task {task.ref.id}: a writable system on bubblewrap has no user but root, and this "
                f"needs {other}. Use --backend docker."
            )
        folder, digest = self._images.unpacked(export, place, say)
        env = (
            contents.DEFAULT_ENV
            if export.config is None
            else {"PATH": contents.SYSTEM_PATH} | variables_of(export.config)
        )
        env = env | ({"APT_CONFIG": f"{layout.KEEPER}/etc/apt.conf"} if place.users else {})
        root = self._root({IMAGE: folder / "root", layout.KEEPER: self._keeper(True, say)} | mounts, env)
        return place.applied(
            root.model_copy(update={"digest": digest}), lambda name: folder / f"{place.covered.index(name)}.tar"
        )

    def _keeper(self, with_python: bool, say: Say) -> Path:
        script = assets.IMAGES / "keeper" / "relocate.sh"

        def fill(folder: Path) -> None:
            write_tree(contents.keeper_tree(), folder)
            compile_only = [self._python, "-I", "-m", "compileall", "-q", "-d", layout.KEEPER]
            run_tool([*(["sh", str(script), self._python] if with_python else compile_only), folder], "the keeper", say)

        key = tree_digest(contents.keeper_tree()), self._python, with_python and script.read_text()
        return self.cache.entry("keeper", key, fill)

    def _root(self, mounts: dict[str, Path], env: dict[str, str] = contents.DEFAULT_ENV) -> Root:
        env = env | ({"PATH": contents.TOOLS_PATH} if layout.TOOLS in mounts else {})
        if layout.AGENT in mounts:
            env["PATH"] += f":{layout.AGENT}/bin"
        return Root(
            digest="host:" + digest_of([path.name for path in mounts.values()]),
            base=self._python,
            mounts={target: str(source) for target, source in mounts.items()},
            env=env,
        )
