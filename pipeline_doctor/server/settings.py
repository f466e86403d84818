"""Operator settings. Each field is also a `PIPELINE_DOCTOR_*` environment variable."""

from pathlib import Path

from platformdirs import user_state_path
from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict

ENV_PREFIX = "PIPELINE_DOCTOR_"
MAX_BODY_BYTES = 1 << 20


class ServerSettings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=ENV_PREFIX, env_ignore_empty=True, hide_input_in_errors=True)

    host: str = "127.0.0.1"
    port: int = Field(7860, ge=1, le=65535)
    db: Path | None = None
    pipelines: list[Path] = []
    tiers: Path | None = None
    pack: Path | None = None
    rows: PositiveInt | None = None
    ui: bool = False

    token: SecretStr | None = None
    public: bool = False
    allowed_hosts: list[str] = []
    allowed_origins: list[str] = []
    open_test_split: bool = False
    review: bool | None = None
    """True: every caller may read expected rows. False: none may. None: only a caller that sends `review_key`."""
    review_key: SecretStr | None = None
    baseline_model: str | None = None

    max_sessions: PositiveInt = 2048
    max_running: PositiveInt = 32
    max_slow_steps: NonNegativeInt = 224
    max_warm_workers: PositiveInt = 64
    max_task_mb: PositiveFloat = 512
    idle_seconds: PositiveFloat = 120
    expire_seconds: PositiveFloat = 3600
    retention_seconds: PositiveFloat = 86_400
    max_log_mb: PositiveFloat = 1024

    @property
    def log_path(self) -> Path:
        return self.db or user_state_path("pipeline-doctor") / f"sessions-{self.port}.sqlite"
