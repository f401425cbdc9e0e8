"""One sealed container, whose life is tied to the keeper's pipe."""

import socket
import struct
import time
from contextlib import suppress
from typing import Any

from docker import APIClient
from docker.errors import DockerException

from trialbox.core import layout
from trialbox.core.errors import FaultError, OutOfMemoryError
from trialbox.core.limits import MB
from trialbox.core.sandbox import SandboxSpec
from trialbox.sandbox import contents
from trialbox.sandbox.keeper.frames import CHUNK

ENGINE_ERRORS = (DockerException, OSError)
_STREAM_HEADER = struct.Struct(">BxxxI")
_STDOUT = 1


def _configuration(spec: SandboxSpec, labels: dict[str, str]) -> dict[str, Any]:
    limits, keeper = spec.limits, layout.KEEPER
    tmpfs = {
        folder: f"rw,exec,nosuid,nodev,size={megabytes}m,uid={contents.UID},gid={contents.UID},mode=755"
        for folder, megabytes in contents.writable(limits).items()
    }
    mounts = [
        {"Type": "bind" if source.startswith("/") else "volume", "Source": source, "Target": target, "ReadOnly": True}
        for target, source in spec.root.mounts.items()
        if source
    ]
    tmpfs = {target: "ro" for target, source in spec.root.mounts.items() if not source} | tmpfs
    return {
        "Image": spec.root.base,
        "Entrypoint": [f"{keeper}/loader", "--library-path", f"{keeper}/lib", f"{keeper}/bin/python3"],
        "Cmd": contents.keeper_arguments(0),
        "User": f"{contents.UID}:{contents.UID}",
        "WorkingDir": "/",
        "Hostname": "sandbox",
        "Labels": labels,
        "Healthcheck": {"Test": ["NONE"]},
        # The engine closes the keeper's stdin when the runner's connection ends, however it ends.
        "OpenStdin": True,
        "StdinOnce": True,
        "AttachStdin": True,
        "NetworkDisabled": True,
        "HostConfig": {
            "NetworkMode": "none",
            "ReadonlyRootfs": True,
            "CapDrop": ["ALL"],
            "SecurityOpt": ["no-new-privileges"],
            "Init": False,
            "AutoRemove": True,
            "LogConfig": {"Type": "none"},
            "Memory": limits.memory_mb * MB,
            "MemorySwap": limits.memory_mb * MB,
            "PidsLimit": limits.processes,
            "Tmpfs": tmpfs,
            "Mounts": mounts,
        },
    }


class ContainerPipe:
    def __init__(self, api: APIClient, spec: SandboxSpec, labels: dict[str, str]) -> None:
        self._api, self._id, self._started = api, "", int(time.time())
        self._stderr = b""
        try:
            self._id = api.create_container_from_config(_configuration(spec, labels))["Id"]
            # Attach before the start, or early output is lost. The wrapper keeps the connection open.
            self._attached = api.attach_socket(self._id, {"stdin": 1, "stdout": 1, "stderr": 1, "stream": 1})
            self._socket: socket.socket = getattr(self._attached, "_sock", self._attached)
            self._socket.settimeout(None)
            self._reader = self._socket.makefile("rb", CHUNK)
            api.start(self._id)
        except ENGINE_ERRORS as error:
            with suppress(*ENGINE_ERRORS):
                api.remove_container(self._id, force=True, v=True)
            raise FaultError(
                "sandbox", f"the container did not start: {getattr(error, 'explanation', error)}"
            ) from None

    def send(self, data: bytes) -> None:
        self._socket.sendall(data)

    def receive(self) -> bytes:
        with suppress(OSError):
            while len(header := self._reader.read(_STREAM_HEADER.size)) == _STREAM_HEADER.size:
                stream, size = _STREAM_HEADER.unpack(header)
                data: bytes = self._reader.read(size)
                if stream == _STDOUT and data:
                    return data
                self._stderr = (self._stderr + data)[-2000:]
        return b""

    def explain(self) -> FaultError:
        with suppress(*ENGINE_ERRORS):
            filters = {"container": self._id, "event": "oom"}
            if list(self._api.events(since=self._started - 60, until=int(time.time()) + 1, filters=filters)):
                return OutOfMemoryError()
        return FaultError("sandbox", self._stderr.decode(errors="replace").strip() or "the container was stopped")

    def end(self) -> None:
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def release(self) -> None:
        self._reader.close()
        self._attached.close()
        self._socket.close()
