"""Maps an edit of an imported stage back onto the model file that the stage came from."""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from pipeline_doctor.engines.registry import DUCKDB, get_engine
from pipeline_doctor.importers.dbt import stage_code
from pipeline_doctor.importers.dbt.errors import NodeRejectedError, UnmappableEditError
from pipeline_doctor.importers.dbt.templates import TAG_PATTERN, is_silent_tag, list_silent_tags, parse_reference
from pipeline_doctor.importers.dbt.translation import get_dialect
from pipeline_doctor.pipelines.loader import resolve_file
from pipeline_doctor.pipelines.model import PipelineError
from pipeline_doctor.pipelines.validation import MAX_STAGE_BYTES

RECORD_FILENAME = "dbt_import.json"
MAX_TEMPLATE_BYTES = 2 * MAX_STAGE_BYTES
_TOKEN_PATTERN = re.compile(rf"{TAG_PATTERN.pattern}|\w+|\S", re.DOTALL)


class ModelInput(BaseModel):
    name: str
    """The name of the source or stage."""
    relation: str
    """The text that `expression` compiles to."""
    expression: str
    """The `ref` or `source` tag, as the model file spells it."""


class ModelFile(BaseModel):
    path: str
    """Relative to the project directory."""
    inputs: list[ModelInput] = []
    """In the order of the stage's inputs."""
    unmappable_reason: str = ""

    @property
    def inputs_by_name(self) -> dict[str, ModelInput]:
        """By lower-case name, including the engine's name for the first input."""
        default_names = {get_engine(DUCKDB).default_input_name or "": item for item in self.inputs[:1]}
        return default_names | {item.name.lower(): item for item in self.inputs}

    def check_template(self, template: str, code: str, dialect: str) -> None:
        """Raise `NodeRejectedError` unless `template`, the text of a model file, converts to the stage `code`."""
        if len(template) > MAX_TEMPLATE_BYTES:
            raise NodeRejectedError(f"the file is over the limit of {MAX_TEMPLATE_BYTES:,} bytes")
        relations = {parse_reference(item.expression): item.relation for item in self.inputs}

        def render_tag(match: re.Match[str]) -> str:
            if is_silent_tag(tag := match[0]):
                return ""
            if (key := parse_reference(tag)) is None or key not in relations:
                raise NodeRejectedError(f"it uses Jinja other than `ref`, `source` and `config`: {tag[:60]!r}")
            return relations[key]

        sql = TAG_PATTERN.sub(render_tag, template.replace("\r\n", "\n"))
        converted, _ = stage_code.convert_model_sql(sql, dialect, {item.relation: item.name for item in self.inputs})
        names = {name: item.name for name, item in self.inputs_by_name.items()}
        if stage_code.normalize_stage_code(converted, names) != stage_code.normalize_stage_code(code, names):
            raise NodeRejectedError("the model's SQL differs from the stage's")


class ImportRecord(BaseModel):
    """The content of `RECORD_FILENAME`."""

    version: Literal[1] = 1
    adapter_type: str
    project_directory: str | None
    """Relative to the pipeline directory. None if the project was not found."""
    models: dict[str, ModelFile]
    """By stage id."""


@dataclass(frozen=True, kw_only=True)
class ModelEdit:
    """A change to one model file. The texts have the file's own line endings."""

    project_directory: Path
    path: str
    """Relative to `project_directory`."""
    original_text: str
    patched_text: str


def read_import_record(directory: Path) -> ImportRecord | None:
    """Return the record of the pipeline in `directory`, or None if it was not imported from dbt."""
    if not (directory / RECORD_FILENAME).exists():
        return None
    path = resolve_file(directory.resolve(), RECORD_FILENAME, str(directory))
    try:
        return ImportRecord.model_validate_json(path.read_bytes())
    except ValidationError as error:
        detail = error.errors(include_input=False)[0]
        raise PipelineError(f"{path}: {'.'.join(map(str, detail['loc']))}: {detail['msg']}") from None


def map_stage_edit(
    directory: Path, stage_id: str, original_code: str, fixed_code: str, *, project_directory: Path | None = None
) -> ModelEdit:
    """Return the edit of a model file that corresponds to changing a stage from `original_code` to `fixed_code`.

    `directory` is the imported pipeline, and `project_directory` overrides the recorded location of the dbt project.
    No file is written. Raise `UnmappableEditError` unless the patched model converts to `fixed_code` again.
    """
    record = read_import_record(directory)
    if record is None or stage_id not in record.models:
        raise UnmappableEditError(f"stage {stage_id!r} of {directory} was not imported from a dbt model")
    model = record.models[stage_id]
    if model.unmappable_reason:
        raise UnmappableEditError(f"{model.path} must be edited by hand: {model.unmappable_reason}")
    if project_directory is None:
        if record.project_directory is None:
            raise UnmappableEditError(f"the dbt project of {model.path} was not found on import; pass --project")
        project_directory = directory.resolve() / record.project_directory
    project_directory = project_directory.resolve()
    dialect = get_dialect(record.adapter_type)
    try:
        path = resolve_file(project_directory, model.path, str(project_directory))
        with path.open(encoding="utf-8", newline="") as file:
            template = file.read(MAX_TEMPLATE_BYTES + 1)
        model.check_template(template, original_code, dialect)
    except (PipelineError, UnicodeDecodeError) as error:
        raise UnmappableEditError(f"{model.path} does not match stage {stage_id!r}; import again: {error}") from None
    try:
        patched_template = _patch_template(model, template, original_code, fixed_code, dialect)
    except NodeRejectedError as error:
        raise UnmappableEditError(f"{model.path} must be edited by hand: after the edit, {error}") from None
    return ModelEdit(
        project_directory=project_directory, path=model.path, original_text=template, patched_text=patched_template
    )


def _patch_template(model: ModelFile, template: str, original_code: str, fixed_code: str, dialect: str) -> str:
    replacements = {
        name: (item.expression, stage_code.parse_relation(item.relation, dialect)[-1])
        for name, item in model.inputs_by_name.items()
    }
    base, edited = (stage_code.replace_inputs(code, replacements) for code in (original_code, fixed_code))
    patched = _merge_edit(base, edited, template)
    # dbt evaluates a tag even inside a SQL comment or string, so a new one would run code outside the sandbox.
    has_new_tags = not set(TAG_PATTERN.findall(patched)) <= set(TAG_PATTERN.findall(template))
    if has_new_tags or list_silent_tags(patched) != list_silent_tags(template):
        raise NodeRejectedError("its Jinja tags would change")
    model.check_template(patched, fixed_code, dialect)
    return patched


def _merge_edit(base: str, edited: str, template: str) -> str:
    """Apply the change from `base` to `edited` to `template`, by a three-way merge of tokens.

    Between two tokens that all three texts share, `template` keeps its text unless `edited` differs from `base`.
    """
    base_tokens, edited_tokens, template_tokens = (
        list(_TOKEN_PATTERN.finditer(text)) for text in (base, edited, template)
    )
    edited_indexes = _align_tokens([token[0] for token in base_tokens], [token[0] for token in edited_tokens])
    template_indexes = _align_tokens(_fold_tokens(base_tokens), _fold_tokens(template_tokens))
    anchors = [
        (token.span(), edited_tokens[edited_indexes[index]].span(), template_tokens[template_indexes[index]].span())
        for index, token in enumerate(base_tokens)
        if index in edited_indexes and index in template_indexes
    ]
    anchors.append(((len(base), 0), (len(edited), 0), (len(template), 0)))
    newline = "\r\n" if "\r\n" in template else "\n"
    parts = []
    base_start = edited_start = template_start = 0
    for base_span, edited_span, template_span in anchors:
        gap = template[template_start : template_span[0]]
        if (edited_gap := edited[edited_start : edited_span[0]]) != base[base_start : base_span[0]]:
            gap = "".join(tag + 2 * newline for tag in list_silent_tags(gap)) + re.sub(r"\r?\n", newline, edited_gap)
        parts += [gap, template[slice(*template_span)]]
        base_start = base_span[1]
        edited_start = edited_span[1]
        template_start = template_span[1]
    return "".join(parts)


def _fold_tokens(tokens: list[re.Match[str]]) -> list[str]:
    """Ignore letter case, which translation changes, and the spelling of references."""
    return [str(parse_reference(token[0])) if token[0].startswith("{{") else token[0].lower() for token in tokens]


def _align_tokens(left: list[str], right: list[str]) -> dict[int, int]:
    """Map the index of each token of `left` that has a match to its index in `right`."""
    blocks = SequenceMatcher(None, left, right).get_matching_blocks()
    return {block.a + offset: block.b + offset for block in blocks for offset in range(block.size)}
