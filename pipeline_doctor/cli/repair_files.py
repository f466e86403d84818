"""The files that `repair` writes: the patch, and a record with the report and the state of the episode."""

from collections.abc import Mapping
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, NamedTuple

from pydantic import BaseModel, ValidationError

from pipeline_doctor.atomic_files import STAGING_PREFIX
from pipeline_doctor.baseline.repair_agent import Proposal
from pipeline_doctor.importers.dbt.errors import UnmappableEditError
from pipeline_doctor.importers.dbt.model_files import ImportRecord, map_stage_edit, read_import_record
from pipeline_doctor.tasks.broken.outcome import RepairOutcome
from pipeline_doctor.tasks.broken.patch_files import FileEdit, build_file_edits, format_diff, write_text_durably
from pipeline_doctor.tasks.broken.snapshot import PipelineSnapshot

PATCH_HEADER = "# pipeline-doctor repair: "

type RepairStatus = Literal["unfinished", "verified", "unverified", "stale"]


class RepairRecord(BaseModel):
    """The content of the patch's `.json` file."""

    version: Literal[1] = 1
    status: RepairStatus = "unfinished"
    pipeline_digest: str
    proposal: Proposal = Proposal()
    held_back: list[str] = []
    outcome: RepairOutcome | None = None


class Patch(NamedTuple):
    stage_edits: list[FileEdit]
    model_edits: list[FileEdit]
    """The same edits in the dbt project that the pipeline was imported from. Empty unless all can be mapped."""
    mapping_error: str = ""
    is_model_stale: bool = False
    """Whether a model file has changed since the import."""

    @property
    def primary_edits(self) -> list[FileEdit]:
        return self.model_edits or self.stage_edits


def build_patch(snapshot: PipelineSnapshot, code: Mapping[str, str], project_directory: Path | None) -> Patch:
    stage_edits = build_file_edits(snapshot, code)
    if (record := read_import_record(snapshot.directory)) is None:
        return Patch(stage_edits, [])
    model_edits = []
    for stage_id, fixed_code in code.items():
        original_code = snapshot.pipeline.get_stage(stage_id).code
        try:
            edit = map_stage_edit(
                snapshot.directory, stage_id, original_code, fixed_code, project_directory=project_directory
            )
        except UnmappableEditError as error:
            is_stale = _is_model_stale(snapshot, record, stage_id, project_directory)
            return Patch(stage_edits, [], str(error), is_model_stale=is_stale)
        model_edits.append(FileEdit(edit.project_directory, edit.path, edit.original_text, edit.patched_text))
    return Patch(stage_edits, model_edits)


def _is_model_stale(
    snapshot: PipelineSnapshot, record: ImportRecord, stage_id: str, project_directory: Path | None
) -> bool:
    """Return whether the model file exists, and no longer converts to the stage although it did on import."""
    model = record.models.get(stage_id)
    if project_directory is None and record.project_directory is not None:
        project_directory = snapshot.directory / record.project_directory
    if not model or model.unmappable_reason or not project_directory or not (project_directory / model.path).exists():
        return False
    code = snapshot.pipeline.get_stage(stage_id).code
    try:
        map_stage_edit(snapshot.directory, stage_id, code, code, project_directory=project_directory)
    except UnmappableEditError:
        return True
    return False


class RepairFiles:
    """Refuses to replace a file that `repair` did not write, and keeps an earlier repair under a numbered name."""

    def __init__(self, patch_path: Path) -> None:
        self.patch_path = patch_path
        self.record_path = patch_path.with_name(f"{patch_path.name}.json")
        self.backup_path: Path | None = None
        """The name that the earlier patch was given."""
        self.needs_backup = True
        if not patch_path.parent.is_dir():
            raise FileNotFoundError(f"--output: the directory of {str(patch_path)!r} does not exist")
        if patch_path.exists():
            with patch_path.open("rb") as file:
                if file.read(len(PATCH_HEADER)) not in (b"", PATCH_HEADER.encode()):
                    raise FileExistsError(
                        f"--output: {str(patch_path)!r} exists and is not from `repair`: choose a new file"
                    )
        self.saved_record: RepairRecord | None = None
        if self.record_path.exists():
            try:
                self.saved_record = RepairRecord.model_validate_json(self.record_path.read_bytes())
            except ValidationError:
                raise FileExistsError(
                    f"--output: {str(self.record_path)!r} is not a version 1 record of `repair`: choose a new file"
                ) from None

    def save_repair(self, record: RepairRecord, patch: Patch) -> None:
        """Replace each file atomically. An empty patch has no file."""
        if self.needs_backup:
            self._keep_earlier_files()
        _replace_text(self.record_path, record.model_dump_json(indent=2) + "\n")
        if patch.primary_edits:
            label = record.status if record.status.endswith("verified") else f"unverified ({record.status})"
            _replace_text(self.patch_path, f"{PATCH_HEADER}{label}\n{format_diff(patch.primary_edits)}")
        else:
            self.patch_path.unlink(missing_ok=True)

    def _keep_earlier_files(self) -> None:
        self.needs_backup = False
        if not (self.patch_path.exists() and self.patch_path.stat().st_size):
            return
        candidates = (self.patch_path.with_name(f"{self.patch_path.name}.{number}") for number in count(1))
        self.backup_path = next(path for path in candidates if not (path.exists() or Path(f"{path}.json").exists()))
        self.patch_path.rename(self.backup_path)
        if self.record_path.exists():
            self.record_path.rename(f"{self.backup_path}.json")


def _replace_text(path: Path, text: str) -> None:
    with TemporaryDirectory(prefix=STAGING_PREFIX, dir=path.parent) as directory:
        staging_path = Path(directory, path.name)
        write_text_durably(staging_path, text)
        staging_path.replace(path)
