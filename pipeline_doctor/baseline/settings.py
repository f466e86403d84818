"""The configuration of an evaluation run."""

import os
import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self, get_args

from pipeline_doctor.baseline.prompts import PROMPT_VERSION
from pipeline_doctor.baseline.redaction import compute_digest, extract_url_secrets, redact_url, validate_url
from pipeline_doctor.baseline.scripted_agents import SCRIPTED_AGENTS
from pipeline_doctor.engines.versions import get_library_versions
from pipeline_doctor.pipelines.loader import load_pipeline
from pipeline_doctor.schemas import Feedback
from pipeline_doctor.tasks.catalog import TASK_VERSION
from pipeline_doctor.tasks.custom_tiers import CustomTiers, dump_custom_tiers, resolve_tiers
from pipeline_doctor.tasks.tiers import TierConfig

__all__ = ["Command", "Model", "Settings"]

type ActionMode = Literal["tools", "json"]
type ApiName = Literal["chat", "responses"]


@dataclass(frozen=True)
class Model:
    """A model behind an OpenAI-compatible endpoint. A None field uses the endpoint's or the client's default."""

    name: str
    base_url: str | None = field(default=None, repr=False)
    api_key: str | None = field(default=None, repr=False)
    mode: ActionMode = "tools"
    temperature: float | None = None
    max_tokens: int | None = None
    retries: int = 5
    timeout: float = 600
    api: ApiName | None = None
    """None uses Chat Completions, unless the endpoint answers that the model requires the Responses API."""
    reasoning_effort: str | None = None
    context_tokens: int | None = None
    """The token limit of a request and its reply together."""

    def __post_init__(self) -> None:
        if self.api not in (None, *get_args(ApiName.__value__)):
            raise ValueError(f"api must be 'chat', 'responses' or None, not {self.api!r}")
        if self.context_tokens is not None and self.context_tokens <= (self.max_tokens or 0):
            raise ValueError(f"context_tokens {self.context_tokens} must exceed max_tokens {self.max_tokens or 0}")
        if self.base_url:
            validate_url(self.base_url, "base_url")
        elif not self.api_key:
            raise ValueError("set OPENAI_API_KEY, or specify an endpoint with --base-url or OPENAI_BASE_URL")
        if self.api_key and not (self.api_key.isascii() and self.api_key.isprintable()):
            raise ValueError("api_key contains a character that is not valid in an HTTP header")

    @classmethod
    def from_environment(cls, name: str | None = None, base_url: str | None = None, **options: Any) -> Self:
        """Create a model whose key is OPENAI_API_KEY. The defaults are OPENAI_MODEL and OPENAI_BASE_URL."""
        if not (name := name or os.environ.get("OPENAI_MODEL")):
            raise ValueError("specify a model with --model or OPENAI_MODEL, or a scripted agent with --agent")
        return cls(
            name=name,
            base_url=base_url or os.environ.get("OPENAI_BASE_URL") or None,
            api_key=os.environ.get("OPENAI_API_KEY", "").strip() or None,
            **options,
        )

    @property
    def secrets(self) -> set[str]:
        """The strings to redact from stored and printed text."""
        return {self.api_key or "", *extract_url_secrets(self.base_url or "")} - {""}


@dataclass(frozen=True)
class Command:
    """A terminal agent: a shell command that edits the workspace in its working directory."""

    text: str = field(repr=False)
    timeout: float = 1_800
    """The seconds after which the command is stopped and its workspace is graded."""

    def __post_init__(self) -> None:
        if not self.text.strip():
            raise ValueError("the command is empty")
        if not self.timeout > 0:
            raise ValueError(f"timeout must be positive, not {self.timeout!r}")

    @property
    def name(self) -> str:
        """The program's file name. The rest of `text` is never stored, because it may contain a key."""
        match = re.match(r"\s*([\w./~$-]+)(\s|$)", self.text)
        return Path(match[1]).name if match else "command"


@dataclass(frozen=True)
class Settings:
    """The agent to evaluate, and the environment in which its episodes run."""

    agent: str | Model | Command
    """The name of a scripted agent, a model or a terminal agent."""
    feedback: Feedback | None = None
    """None uses each task's default."""
    pipelines: tuple[Path, ...] = ()
    salt: str = field(default_factory=lambda: os.environ.get("PIPELINE_DOCTOR_SALT", ""), repr=False)
    url: str | None = field(default=None, repr=False)
    """The server that runs the episodes. None runs them in this process."""
    token: str | None = field(default=None, repr=False)
    label: str | None = None
    tiers: CustomTiers = field(default=None, hash=False)
    """As for `Environment`. A file is read once, here. With `url`, the server's tiers apply and these must match."""
    pack: Path | None = None
    """As for `Environment`. It changes no task, so it is not part of `identity`."""

    def __post_init__(self) -> None:
        if isinstance(self.agent, str) and self.agent not in SCRIPTED_AGENTS:
            raise ValueError(f"unknown agent {self.agent!r}: choose one of {', '.join(SCRIPTED_AGENTS)}")
        if isinstance(self.agent, Command):
            self._validate_command_settings()
        if self.url is not None:
            validate_url(self.url, "url")
            if self.pack is not None:
                raise ValueError("give either url or pack: a server loads its own pack, with `serve --pack`")
        if self.tiers is not None:
            object.__setattr__(self, "tiers", resolve_tiers(self.tiers))  # Ray nodes do not have the file.

    def _validate_command_settings(self) -> None:
        if self.url is not None or self.feedback == "live":
            raise ValueError("a command is graded locally after it exits: give neither --url nor --feedback live")
        if not self.salt:
            raise ValueError(
                "a command could compute the solution of an unsalted task: set PIPELINE_DOCTOR_SALT to a secret, "
                "such as the output of `openssl rand -hex 16`, and keep it to resume or compare runs"
            )
        object.__setattr__(self, "feedback", "final")

    @property
    def name(self) -> str:
        return self.label or (self.agent if isinstance(self.agent, str) else self.agent.name)

    @property
    def secrets(self) -> set[str]:
        """The strings to redact from stored and printed text."""
        model_secrets = self.agent.secrets if isinstance(self.agent, Model) else ()
        return {self.token or "", *extract_url_secrets(self.url or ""), *model_secrets} - {""}

    @property
    def custom_pipeline_names(self) -> list[str]:
        """The names of the custom pipelines available in the process or server that runs the episodes."""
        return list(self.identity["server_pipelines" if self.url else "pipelines"])

    @property
    def resolved_tiers(self) -> dict[str, TierConfig]:
        """Every tier of the process or server that runs the episodes."""
        return resolve_tiers(self.identity["tiers"] if self.url else self.tiers)

    @cached_property
    def identity(self) -> dict[str, Any]:
        """Every setting that affects scores, with no secret. `evaluate` resumes the run with an equal identity."""
        identity = {"label": self.label, "feedback": self.feedback, **self._get_environment_identity()}
        if isinstance(self.agent, str):
            return identity | {"agent": self.agent}
        if isinstance(self.agent, Command):
            return identity | {
                "command": self.agent.name,
                "command_digest": compute_digest(self.agent.text),
                "command_timeout": float(self.agent.timeout),
                "prompt_version": PROMPT_VERSION,
            }
        return identity | {
            "model": self.agent.name,
            "endpoint": self.agent.base_url and redact_url(self.agent.base_url),
            "mode": self.agent.mode,
            "temperature": self.agent.temperature,
            "max_tokens": self.agent.max_tokens,
            "api": self.agent.api,
            "reasoning_effort": self.agent.reasoning_effort,
            "context_tokens": self.agent.context_tokens,
            "prompt_version": PROMPT_VERSION,
        }

    def _get_environment_identity(self) -> dict[str, Any]:
        custom_tiers = dump_custom_tiers(resolve_tiers(self.tiers))
        if self.url:
            from pipeline_doctor.baseline.remote_environment import fetch_server_identity

            identity = fetch_server_identity(self.url, self.token)
            if names := [name for name, tier in custom_tiers.items() if identity["tiers"].get(name) != tier]:
                raise ValueError(f"the server lacks or differs in tiers {names}: start it with the same --tiers file")
            return identity
        pipeline_digests = {}
        if self.pipelines:
            from pipeline_doctor.tasks.custom.fingerprint import compute_fingerprint

            pipelines = map(load_pipeline, self.pipelines)
            pipeline_digests = {pipeline.name: compute_fingerprint(pipeline) for pipeline in pipelines}
        return {
            "task_version": TASK_VERSION,
            "salt": compute_digest(self.salt),
            "pipelines": pipeline_digests,
            "tiers": custom_tiers,
            "library_versions": get_library_versions(),
        }
