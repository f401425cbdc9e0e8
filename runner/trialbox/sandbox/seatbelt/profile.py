"""The profile. It denies by default, and its last matching rule wins."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from trialbox.core.layout import NODE_MODULES, Places
from trialbox.core.sandbox import Root

SANDBOX_EXEC = "/usr/bin/sandbox-exec"
_SYSTEM = (
    "/bin",
    "/sbin",
    "/usr",
    "/System/Library",
    "/System/Cryptexes",
    "/System/Volumes/Preboot/Cryptexes",
    "/Library/Apple",
    "/Library/Developer/CommandLineTools",
    "/Library/Frameworks",
    "/Library/Preferences/com.apple.dt.Xcode.plist",
    "/opt/homebrew",
    "/private/etc/hosts",
    "/private/etc/localtime",
    "/private/etc/ssl",
    "/private/var/db/dyld",
    "/private/var/db/timezone",
    "/private/var/db/xcode_select_link",
    "/private/var/select",
)
_NOT_TOOLS = ("/usr/local/etc", "/usr/local/var", "/opt/homebrew/etc", "/opt/homebrew/var")
_TOOLS_NEED = [f"{brew}/etc/{name}" for brew in ("/usr/local", "/opt/homebrew") for name in ("gitconfig", "openssl@3")]
# Other processes' arguments and variables are read through sysctl, so only the harmless names are allowed.
_FIXED = """(version 1)
(deny default)
(allow process-fork process-exec pseudo-tty ipc-posix-sem ipc-posix-shm)
(allow system-socket (socket-domain AF_UNIX))
(allow file-read* file-map-executable (regex #"^/Applications/Xcode[^/]*[.]app(/|$)"))
(allow file-read* file-write* file-ioctl (require-all (regex #"^/dev/ttys[0-9]+$") (extension "com.apple.sandbox.pty")))
(allow signal process-info* (target same-sandbox))
(allow sysctl-read (sysctl-name-prefix "hw.") (sysctl-name-prefix "machdep.cpu.") (sysctl-name-prefix "kern.os")
  (sysctl-name "kern.argmax" "kern.boottime" "kern.hostname" "kern.maxfilesperproc" "kern.maxproc" "kern.ngroups"
    "kern.usrstack64" "kern.version" "sysctl.proc_translated" "vm.loadavg"))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow file-read* (literal "/" "/etc" "/tmp" "/var" "/dev" "/dev/random" "/dev/urandom" "/dev/zero"))
(allow file-read* file-write-data file-ioctl (literal "/dev/null" "/dev/ptmx" "/dev/stdin" "/dev/stdout" "/dev/stderr")
  (subpath "/dev/fd"))"""


def sandbox_exec(root: Root, places: Places, private: Sequence[Path], home: Path) -> list[str]:
    """What goes before a command. Paths are passed as parameters, so no character in one can alter the profile."""
    parameters: dict[str, str] = {}

    def rule(verdict: str, kind: str, paths: Iterable[str | Path]) -> str:
        names = (parameters.setdefault(str(path), f"P{len(parameters)}") for path in paths)
        return f"({verdict} " + " ".join(f'({kind} (param "{name}"))' for name in names) + ")"

    tools, own = [root.base, *root.mounts.values()], [places.workspace, places.home, places.tmp]
    readable = [Path(path) for path in (*_SYSTEM, root.base)]
    # The rest is denied already, and a run may have thousands of tasks.
    exposed = [path for path in private if any(map(path.is_relative_to, readable))]
    rules = [
        _FIXED,
        rule("allow file-read* file-map-executable", "subpath", _SYSTEM),
        rule("deny file-read*", "subpath", (os.path.realpath(home), *_NOT_TOOLS)),
        rule("allow file-read* file-map-executable", "subpath", [root.base, *_TOOLS_NEED]),
        *([rule("deny file-read*", "subpath", exposed)] if exposed else []),
        rule("allow file-read* file-map-executable", "subpath", [*root.mounts.values(), *own]),
        rule("allow file-write* network-bind network-inbound network-outbound", "subpath", own),  # With Unix sockets.
        "(deny file-write-flags file-write-acl)",  # Either could make a file that cannot be removed.
        rule("allow file-write-data", "literal", [Path(places.workspace).with_name("mark")]),  # See members.py.
        rule(
            "allow file-read-metadata",
            "literal",
            sorted({up for path in (*_SYSTEM, *tools, *own) for up in Path(path).parents}),
        ),
    ]
    if NODE_MODULES in root.mounts:
        rules.append(rule("allow file-read*", "literal", [Path(places.workspace).with_name("node_modules")]))
    if places.gateway_port:
        rules.append(f'(allow network-outbound (remote tcp "localhost:{places.gateway_port}"))')
    definitions = (f"-D{name}={path}" for path, name in parameters.items())
    return [SANDBOX_EXEC, "-p", "\n".join(rules), *definitions, "--"]
