"""Other ways to an engine: over TLS, and Podman's."""

import asyncio
import os
import ssl
import subprocess
from contextlib import contextmanager, suppress

from support import files
from support.command import eventually
from trialbox.gateway.loop import BackgroundLoop
from trialbox.sandbox.choose import choose_backend
from trialbox.settings import Settings


@contextmanager
def over_tls(socket_path, folder):
    """The variables that lead to the engine through a loopback port, with certificates both ways."""
    folder.mkdir()
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(
        [*request.split(), "-keyout", "key.pem", "-out", "cert.pem"], cwd=folder, check=True, capture_output=True
    )
    (folder / "key.pem").chmod(0o644)
    (folder / "ca.pem").write_bytes((folder / "cert.pem").read_bytes())
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=folder / "ca.pem")
    context.load_cert_chain(folder / "cert.pem", folder / "key.pem")
    context.verify_mode = ssl.CERT_REQUIRED

    async def copy(reader, writer):
        with suppress(OSError):
            while data := await reader.read(1 << 16):
                writer.write(data)
                await writer.drain()
        writer.close()

    async def join(client_reader, client_writer):
        engine_reader, engine_writer = await asyncio.open_unix_connection(socket_path)
        await asyncio.gather(copy(client_reader, engine_writer), copy(engine_reader, client_writer))

    background = BackgroundLoop()
    server = background.run(asyncio.start_server(join, "127.0.0.1", 0, ssl=context))
    address = f"tcp://127.0.0.1:{server.sockets[0].getsockname()[1]}"
    try:
        yield {"DOCKER_HOST": address, "DOCKER_TLS_VERIFY": "1", "DOCKER_CERT_PATH": str(folder)}
    finally:
        background.loop.call_soon_threadsafe(server.close)
        background.close()


@contextmanager
def podman(folder):
    """A private service, as root. crun refuses hybrid control groups, and the default limits exceed some hosts'."""
    settings = '[containers]\ndefault_ulimits = ["nofile=4096:4096", "nproc=4096:4096"]\n'
    files.write(folder, {"containers.conf": settings})
    places = ("--root", "--runroot", "--tmpdir", "--network-config-dir")
    argv = ["podman", *(f"{option}={folder / option[2:]}" for option in places)]
    argv += ["--cgroup-manager=cgroupfs", "--events-backend=file", "--runtime=runc"]
    env, path = os.environ | {"CONTAINERS_CONF": str(folder / "containers.conf")}, folder / "podman.sock"
    path.unlink(missing_ok=True)
    with subprocess.Popen([*argv, "system", "service", "--time=0", f"unix://{path}"], env=env, cwd=folder) as service:
        try:
            assert eventually(path.exists)
            yield {"DOCKER_HOST": f"unix://{path}"}
        finally:
            service.terminate()


def base_image():
    with choose_backend(Settings(backend="docker")) as (backend, _):
        return backend.prepare(None, None, print).base
