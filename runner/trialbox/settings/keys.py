"""Every setting, with its default."""

import os
from pathlib import Path
from typing import Annotated, Any

import platformdirs
from pydantic import AfterValidator, BeforeValidator, Field, NonNegativeInt, PositiveFloat, PositiveInt
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from trialbox.core.agent import AgentEntry, ArcCall
from trialbox.core.frozen import Frozen
from trialbox.core.hosts import HostRule
from trialbox.core.mcp import ServerEntry, ServerName
from trialbox.core.model import BaseUrl, Effort, ModelEntry, OutputTokens, Temperature, TopP, WireName
from trialbox.core.price import GivenPrice

PREFIX = "TRIALBOX_"
_OF_REAL_RUNS = (
    *("models", "driver_model", "mcp_servers", "task", "requirements", "allow_new_dependencies", "cluster"),
    *("max_steps", "max_tokens", "max_cost", "budget", "fail_under", "until_decided"),
)


def _split(value: Any) -> Any:
    return [part.strip() for part in value.split(",") if part.strip()] if isinstance(value, str) else value


Commas = BeforeValidator(_split)
Expanded = Annotated[Path, AfterValidator(lambda path: Path(os.path.expanduser(path)))]
Absolute = Annotated[Expanded, AfterValidator(Path.absolute)]


def _judge(value: Any) -> Any:
    return {"model": value} if isinstance(value, str) else value


class Judge(Frozen):
    """Each key replaces that of every task's `llm` graders."""

    model: str | None = None
    base_url: BaseUrl | None = None
    api_key_env: str | None = None


class Settings(BaseSettings):
    """Each name is a flag, a key of the configuration file and, as TRIALBOX_NAME, a variable."""

    model_config = SettingsConfigDict(
        env_prefix=PREFIX, env_ignore_empty=True, extra="forbid", frozen=True, allow_inf_nan=False
    )

    agent: Annotated[tuple[str, ...], NoDecode, Commas] = ()
    agents: dict[str, AgentEntry] = {}
    env_allow: Annotated[tuple[str, ...], NoDecode, Commas] = ()
    arc_call: ArcCall | None = None
    model: Annotated[tuple[str, ...], NoDecode, Commas] = ()
    models: dict[str, ModelEntry] = {}
    base_url: BaseUrl | None = None
    api_key_env: str | None = None
    speaks: Annotated[tuple[WireName, ...] | None, NoDecode, Commas] = None
    price: Annotated[GivenPrice | None, NoDecode] = None
    reasoning_effort: Effort | None = None
    temperature: Temperature | None = None
    top_p: TopP | None = None
    max_output_tokens: OutputTokens | None = None

    judge: Annotated[Judge | None, NoDecode, BeforeValidator(_judge)] = None

    driver_model: str | None = None
    driver_base_url: BaseUrl | None = None
    driver_api_key_env: str | None = None
    plan_rounds: PositiveInt = 3
    work_rounds: PositiveInt = 5
    requirements: Absolute | None = None

    repo: Absolute | None = None
    commit: str | None = None
    test_cmd: str | None = None
    time_budget_min: PositiveFloat | None = None
    allow_new_dependencies: bool = False

    mcp_servers: dict[ServerName, ServerEntry] = {}
    allow_host: Annotated[tuple[HostRule, ...], NoDecode, Commas] = ()
    grader_allow_host: Annotated[tuple[HostRule, ...], NoDecode, Commas] = ()

    task: Annotated[tuple[str, ...], NoDecode, Commas] = ()
    repeats: Annotated[PositiveInt, Field(le=10_000)] = 1
    until_decided: bool = False
    seed: int | None = None
    jobs: PositiveInt | None = None
    retries: NonNegativeInt = 2
    time_limit: PositiveFloat | None = None
    max_steps: PositiveInt | None = None
    max_tokens: PositiveInt | None = None
    max_cost: PositiveFloat | None = None
    budget: PositiveFloat | None = None
    fail_under: Annotated[float, Field(ge=0, le=1)] | None = None
    out: Expanded | None = None

    backend: str = "auto"
    writable_system: bool = False
    executor: str = "threads"
    cluster: str | None = None
    cache_dir: Absolute = Field(default_factory=lambda: platformdirs.user_cache_path("trialbox"))
    rootfs: Absolute | None = None
    exported_images: dict[str, Absolute] = {}
    chromium: Absolute | None = None
    debian_image: str = "debian:trixie-slim"
    debian_mirror: BaseUrl | None = None
    conda_mirror: BaseUrl | None = None

    _config: Path | None = None

    @property
    def config(self) -> Path | None:
        """The file that was read."""
        return self._config

    @property
    def key_variables(self) -> set[str]:
        """The names of those that are said to hold a model's key."""
        named = [self.api_key_env, self.driver_api_key_env, (self.judge or Judge()).api_key_env]
        return set(filter(None, (*named, *(entry.api_key_env for entry in self.models.values()))))

    def for_rehearsal(self, **chosen: Any) -> "Settings":
        """For a trial of our own on the scripted model, in which what the user set for real runs has no place."""
        defaults = {name: Settings.model_fields[name].default for name in _OF_REAL_RUNS}
        return self.model_copy(update=defaults | chosen)
