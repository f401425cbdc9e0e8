"""A manifest with its placeholders filled: the command, its variables and its home folder."""

import re
from collections.abc import Mapping

from trialbox.core.agent import Manifest
from trialbox.core.layout import Places
from trialbox.core.placeholders import fill, machine_marks
from trialbox.core.tree import Tree, file_of, overlay

GATEWAY_KEYS = ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GEMINI_API_KEY")
NEVER_COMPACT = 10**9
_HOME = {".config/git/config": "[user]\nname = agent\nemail = agent@sandbox.invalid\n"}


def runtime_marks(packages: str) -> dict[str, str]:
    return {name: f"{packages}/runtime/bin/{name}" for name in ("node", "python")}


class Invocation:
    def __init__(
        self,
        manifest: Manifest,
        machine: str,
        places: Places,
        model: str | None = None,
        servers: Mapping[str, str] | None = None,
        context: int | None = None,
    ) -> None:
        self._manifest, self._places = manifest, places
        self._values = {
            **machine_marks(machine),
            **runtime_marks(places.agent),
            "adapter": places.adapter,
            "agent": places.agent,
            "workspace": places.workspace,
            "tmp": places.tmp,
            "gateway": places.gateway,
            "version": manifest.version,
            # The name lands inside agents' JSON and TOML. The gateway sends the real one whatever this is.
            "model": re.sub(r"[^\w.:/@+-]", "-", model or ""),
            "compact_at": str(context * 4 // 5 if context else NEVER_COMPACT),
            "mcp": ", ".join(
                fill(manifest.mcp or "", {"name": name, "start": script}) for name, script in (servers or {}).items()
            ),
        }
        self.follow_up = tuple(fill(word, self._values) for word in manifest.follow_up or ())
        self.argv = tuple(fill(word, self._values) for word in manifest.command)

    def checks(self) -> list[tuple[str, ...]]:
        """Commands that succeed if the agent can start."""
        install, program = self._manifest.install, self.argv[0]
        own = (
            [tuple(fill(word, {**self._values, "program": program}) for word in install.check)] if install.check else []
        )
        if not own and not self._places.windows and (program.startswith(self._places.agent) or "/" not in program):
            own = [("sh", "-c", 'command -v "$0" || { echo "there is no program $0" >&2; exit 127; }', program)]
        return [*own, *((program, "--version") for program in install.needs)]

    def home(self) -> Tree:
        return overlay(
            {name: file_of(fill(text, self._values).encode()) for name, text in (_HOME | self._manifest.home).items()}
        )

    def env(self, host: Mapping[str, str], token: str | None) -> dict[str, str]:
        env = {name: host[name] for name in self._manifest.env_allow if name in host and name not in GATEWAY_KEYS}
        if token:
            env |= dict.fromkeys(GATEWAY_KEYS, token)
            env |= dict.fromkeys(("ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL"), self._places.gateway)
            env |= {"OPENAI_BASE_URL": f"{self._places.gateway}/v1", "MODEL": self._values["model"]}
        values = {**self._values, "token": token or ""}
        return env | {name: fill(value, values) for name, value in self._manifest.env.items()}
