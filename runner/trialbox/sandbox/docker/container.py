"""One sealed container, whose life is tied to the keeper's pipe."""

import io
import secrets
import struct
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from docker import APIClient
from docker.errors import DockerException

from trialbox.core.errors import FaultError, OutOfMemoryError
from trialbox.core.limits import MB
from trialbox.core.sandbox import SandboxSpec
from trialbox.sandbox import contents
from trialbox.sandbox.docker.duplex import Duplex
from trialbox.sandbox.keeper.frames import CHUNK

ENGINE_ERRORS = (DockerException, OSError)
PREFIX = "trialbox-"
_STREAM_HEADER = struct.Struct(">BxxxI")
_STDOUT = 1


@dataclass(frozen=True)
class Engine:
    api: APIClient
    cpus: int
    """How many it has, or 0 if it cannot limit them."""
    is_podman: bool

    def now(self) -> int:
        """By its own clock, which dates its events. A virtual machine's can be far from the runner's."""
        return int(datetime.fromisoformat(self.api.info()["SystemTime"]).timestamp())

    def create(self, configuration: dict[str, Any]) -> str:
        return str(self.api.create_container_from_config(configuration, PREFIX + secrets.token_hex(8))["Id"])


def _configuration(spec: SandboxSpec, labels: dict[str, str], engine: Engine) -> dict[str, Any]:
    limits, is_system = spec.limits, bool(spec.root.users)
    owner = "U,notmpcopyup" if engine.is_podman else f"uid={contents.UID},gid={contents.UID}"
    tmpfs = {
        folder: f"rw,exec,nosuid,nodev,size={megabytes}m,{owner},mode={1777 if is_system else 755}"
        for folder, megabytes in contents.writable(spec).items()
    }
    mounts = [
        {"Type": "bind" if source.startswith("/") else "volume", "Source": source, "Target": target, "ReadOnly": True}
        for target, source in spec.root.mounts.items()
        if source
    ]
    hidden = [target for target, source in spec.root.mounts.items() if not source]
    if engine.is_podman and not is_system:  # With a read-only root it makes these writable, with no cap.
        hidden += ["/run", "/var/tmp"]
    tmpfs = dict.fromkeys(hidden, "ro") | tmpfs
    return {
        "Image": spec.root.base,
        "Entrypoint": contents.relocated_python(),
        "Cmd": contents.keeper_arguments(spec),
        "User": "0:0" if is_system else f"{contents.UID}:{contents.UID}",
        "WorkingDir": "/",
        "Hostname": "sandbox",
        "Labels": labels,
        "Healthcheck": None if engine.is_podman else {"Test": ["NONE"]},  # Podman 4 would schedule NONE itself.
        # The engine closes the keeper's stdin when the runner's connection ends, however it ends.
        "OpenStdin": True,
        "StdinOnce": True,
        "AttachStdin": True,
        "NetworkDisabled": True,
        "HostConfig": {
            "NetworkMode": "none",
            "ReadonlyRootfs": not is_system,
            "CapDrop": ["ALL"],
            "CapAdd": contents.OF_ROOT if is_system else (),
            "SecurityOpt": ["no-new-privileges"],
            "Init": False,
            "AutoRemove": True,
            "LogConfig": {"Type": "none"},
            "Memory": limits.memory_mb * MB,
            "MemorySwap": limits.memory_mb * MB,
            "NanoCpus": int(min(limits.cpus, engine.cpus) * 1e9),
            "CgroupnsMode": "private",  # So the counters that the keeper reads are this sandbox's own.
            "PidsLimit": limits.processes,
            "Tmpfs": tmpfs,
            "Mounts": mounts,
        },
    }


class ContainerPipe:
    def __init__(self, engine: Engine, spec: SandboxSpec, labels: dict[str, str]) -> None:
        api = engine.api
        self._engine, self._api, self._id = engine, api, ""
        self._stderr = b""
        try:
            self._id = engine.create(_configuration(spec, labels, engine))
            # Attach before the start, or early output is lost.
            self._stream = Duplex(api.attach_socket(self._id, {"stdin": 1, "stdout": 1, "stderr": 1, "stream": 1}))
            self._reader = io.BufferedReader(self._stream, CHUNK)
            api.start(self._id)
        except BaseException as error:  # Ctrl-C too, when the main thread checks an agent.
            with suppress(*ENGINE_ERRORS):
                api.remove_container(self._id, force=True, v=True)
            if not isinstance(error, ENGINE_ERRORS):
                raise
            cause = getattr(error, "explanation", error)
            raise FaultError("sandbox", f"the container did not start: {cause}", may_pass=True) from None

    def send(self, data: bytes) -> None:
        self._stream.send(data)

    def receive(self) -> bytes:
        with suppress(OSError):
            while len(header := self._reader.read(_STREAM_HEADER.size)) == _STREAM_HEADER.size:
                stream, size = _STREAM_HEADER.unpack(header)
                data: bytes = self._reader.read(size)
                if stream == _STDOUT and data:
                    return data
                self._stderr = (self._stderr + data)[-2000:]
        return b""

    def explain(self) -> str:
        with suppress(*ENGINE_ERRORS):
            filters = {"container": self._id, "event": "oom"}
            if list(self._api.events(since=1, until=self._engine.now() + 1, filters=filters)):
                raise OutOfMemoryError
        return self._stderr.decode(errors="replace").strip() or "the container was stopped"

    def end(self) -> None:
        self._stream.end()

    def release(self) -> None:
        self._reader.close()
