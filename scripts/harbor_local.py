"""A Harbor back end that checks exported tasks without a container engine. It runs in Harbor's own environment.

Each Harbor environment is a temporary directory, which bubblewrap mounts as `/` beside the host's system directories.
The Dockerfile is not built: its wheel is installed with uv and its COPY line is applied. Use it only with the `oracle`
and `nop` agents. From the repository's root, with `bwrap` and `uv` on the PATH:

    HARBOR_TELEMETRY=0 PYTHONPATH=scripts harbor run -p TASKS -a oracle -e harbor_local:LocalEnvironment
"""

import asyncio
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from harbor.environments.base import BaseEnvironment, ExecResult

SYSTEM_DIRECTORIES = ("/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc", sys.base_prefix)


class LocalEnvironment(BaseEnvironment):
    @staticmethod
    def type() -> str:
        return "local"

    def _validate_definition(self) -> None:
        if not (self.environment_dir / "Dockerfile").is_file():
            raise FileNotFoundError(f"{self.environment_dir} has no Dockerfile")

    def _get_host_path(self, path: str) -> Path:
        return self._root / path.lstrip("/")

    async def start(self, force_build: bool) -> None:
        self._root = Path(tempfile.mkdtemp(prefix="harbor-local-"))
        for path in ("/app", "/tmp", "/logs/agent", "/logs/verifier", "/logs/artifacts"):
            self._get_host_path(path).mkdir(parents=True)
        lines = (self.environment_dir / "Dockerfile").read_text().splitlines()
        (wheel_name, _), (source, target) = (line.split()[1:] for line in lines if line.startswith("COPY "))
        await self.upload_dir(self.environment_dir / source, target)
        venv = self._get_host_path("/venv")
        for command in (
            ["uv", "venv", "--quiet", "--relocatable", "--python", sys.executable, venv],
            ["uv", "pip", "install", "--quiet", "--python", venv, self.environment_dir / wheel_name],
        ):
            await asyncio.to_thread(subprocess.run, command, check=True)

    async def stop(self, delete: bool) -> None:
        shutil.rmtree(self._root)

    async def upload_file(self, source_path: Path | str, target_path: str) -> None:
        shutil.copy(source_path, self._get_host_path(target_path))

    async def upload_dir(self, source_dir: Path | str, target_dir: str) -> None:
        shutil.copytree(source_dir, self._get_host_path(target_dir), symlinks=True, dirs_exist_ok=True)

    async def download_file(self, source_path: str, target_path: Path | str) -> None:
        shutil.copy(self._get_host_path(source_path), target_path)

    async def download_dir(self, source_dir: str, target_dir: Path | str) -> None:
        shutil.copytree(self._get_host_path(source_dir), target_dir, symlinks=True, dirs_exist_ok=True)

    async def exec(
        self,
        command: str,
        cwd: str | None = None,
        env: dict[str, str] | None = None,
        timeout_sec: int | None = None,
        user: str | int | None = None,
    ) -> ExecResult:
        mounts = [argument for path in SYSTEM_DIRECTORIES for argument in ("--ro-bind-try", path, path)]
        arguments = [shutil.which("bwrap") or "bwrap", "--bind", str(self._root), "/", *mounts, "--dev", "/dev"]
        arguments += ["--unshare-pid", "--proc", "/proc"]
        arguments += ["--unshare-net", "--die-with-parent", "--chdir", cwd or "/app", "bash", "-c", command]
        result = await asyncio.to_thread(
            subprocess.run,
            arguments,
            env={"PATH": f"/venv/bin:{os.defpath}", **(env or {})},
            capture_output=True,
            text=True,
            timeout=timeout_sec,
        )
        return ExecResult(stdout=result.stdout, stderr=result.stderr, return_code=result.returncode)
