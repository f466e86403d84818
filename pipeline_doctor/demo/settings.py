"""The web app's settings, read from `PIPELINE_DOCTOR_*` environment variables."""

from pathlib import Path

from pydantic import Field
from pydantic_settings import BaseSettings, SettingsConfigDict

from pipeline_doctor.addresses import DEFAULT_UI_PORT
from pipeline_doctor.http_client import DEFAULT_URL

ENV_PREFIX = "PIPELINE_DOCTOR_"


class UiSettings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=ENV_PREFIX, env_ignore_empty=True)

    api_url: str = DEFAULT_URL
    ui_host: str = "127.0.0.1"
    ui_port: int = Field(DEFAULT_UI_PORT, ge=1, le=65535)
    results: Path | None = None
    allowed_hosts: list[str] = []
