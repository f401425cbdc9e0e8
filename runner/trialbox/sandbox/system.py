"""A sandbox whose whole system is writable. What is taken from its workspace is one file, with all that changed."""

from dataclasses import replace

from trialbox.core import layout
from trialbox.core.errors import FaultError, RefusedError
from trialbox.core.limits import MB
from trialbox.core.sandbox import SandboxSpec, Snapshot
from trialbox.core.spool import Spool
from trialbox.core.tree import Entry, Tree, new_hash
from trialbox.sandbox.keeper import frames
from trialbox.sandbox.kept import KeptSandbox
from trialbox.sandbox.link import Pipe
from trialbox.sandbox.transfer import encode, left_out_note

_UNSAVED = (layout.TESTS, layout.SOLUTION, layout.REWARDS, f"{layout.TMP}/.trust", f"{layout.TMP}/.reference")
_OF_THE_USER = (f"{layout.LOGS}/agent", f"{layout.LOGS}/artifacts", layout.REWARDS)
"""Harbor mounts these over whatever the image has there."""
_ROOM = 4
"""It may write this many times what is kept: a verifier's system holds the agent's changes and its own installs."""


class SystemSandbox(KeptSandbox):
    def begin(self) -> None:
        channel, answer, root = self._link.new_channel(), list[str](), self._spec.root
        self._link.handlers[channel] = lambda _, data: answer.extend(data.decode(errors="replace").split("\0"))
        cap = str(_ROOM * self._spec.limits.workspace_mb * MB)
        try:
            self._link.request(frames.USER, channel, *map(encode, (root.users[self._spec.role], cap, *_OF_THE_USER)))
        except RefusedError as error:
            raise FaultError("task", str(error)) from None
        self.env = {**self.env, "USER": answer[0], "HOME": answer[1], **root.env}
        self.places = replace(self.places, home=self.env["HOME"] or answer[1], is_system=True)
        super().begin()

    def put(self, folder: str, tree: Tree) -> None:
        if folder == self.places.workspace and layout.LAYER in tree:
            super().put("/", {layout.LAYER: tree[layout.LAYER]})
            self._link.request(frames.UNPACK, self._link.new_channel(), encode(f"/{layout.LAYER}"))
            return
        if folder == self.places.workspace and not self._is_marked:
            self._link.request(frames.MARK, self._link.new_channel(), *map(encode, _UNSAVED))
            self._is_marked = True
        super().put(folder, tree)

    _is_marked = False

    def get(self, folder: str, known: Tree) -> Snapshot:
        if folder != self.places.workspace:
            return super().get(folder, known)
        channel, spool, digest, left_out = self._link.new_channel(), Spool(), new_hash(), []

        def take(kind: int, payload: bytes) -> None:
            if kind == frames.LEFT_OUT:
                left_out.append(left_out_note(payload))
            else:
                spool.write(payload)
                digest.update(payload)

        self._link.handlers[channel] = take
        self._link.request(frames.PACK, channel, b"%d" % (self._spec.limits.workspace_mb * MB))
        layer = Entry("file", False, spool.size, digest.hexdigest(), spool.whole())
        return Snapshot({**known, layout.LAYER: layer}, left_out)


def sandbox_on(pipe: Pipe, spec: SandboxSpec) -> KeptSandbox:
    return (SystemSandbox if spec.root.users else KeptSandbox)(pipe, spec)
