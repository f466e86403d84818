"""Lists everything from a pipeline directory that its tasks can send to a model."""

from collections.abc import Iterator

from pydantic import BaseModel

from pipeline_doctor.pipelines.manifest import MANIFEST_FILENAME, TableDoc
from pipeline_doctor.pipelines.model import Pipeline
from pipeline_doctor.tasks.custom.privacy.secret_scan import SecretFinding, find_secrets
from pipeline_doctor.tasks.custom.privacy.surrogates import Treatment
from pipeline_doctor.tasks.custom.provider import CustomPipelineProvider


class SourceDisclosure(BaseModel):
    row_count: int
    """Over all batches."""
    shown_row_count: int
    """The rows that can be in a visible or reference batch."""
    columns: dict[str, Treatment]


class Disclosure(BaseModel):
    """The `sent_to_model` field of `check --json`."""

    sources: dict[str, SourceDisclosure]
    code_files: list[str]
    """Sent whole, with their comments."""
    manifest_entries: list[str]
    """The descriptions, rules, parameters and contracts that are sent."""
    secrets: list[SecretFinding]


def describe_disclosure(provider: CustomPipelineProvider) -> Disclosure:
    pipeline = provider.pipeline
    code_by_path = {pipeline.stage_paths.get(stage.id, stage.id): stage.code for stage in pipeline.stages}
    code_by_path |= {path: code for stage in pipeline.stages for path, code in stage.modules.items()}
    text_by_entry = {entry: text for entry, text in _list_manifest_texts(pipeline) if text}
    return Disclosure(
        sources=_describe_sources(provider),
        code_files=list(code_by_path),
        manifest_entries=list(text_by_entry),
        secrets=find_secrets(
            code_by_path | {f"{MANIFEST_FILENAME}: {entry}": text for entry, text in text_by_entry.items()}
        ),
    )


def _describe_sources(provider: CustomPipelineProvider) -> dict[str, SourceDisclosure]:
    """A table that several batches share is counted once."""
    reachable_rows = [(index.tables, index.find_reachable_rows()) for index in provider.slicer.shown_indexes]
    return {
        name: SourceDisclosure(
            row_count=sum({id(batch[name]): len(batch[name]) for batch in provider.sources.batches}.values()),
            shown_row_count=sum({id(tables[name]): len(rows[name]) for tables, rows in reachable_rows}.values()),
            columns={
                column.name: treatment
                for column, treatment in provider.sources.treatments.items()
                if column.source == name
            },
        )
        for name in provider.pipeline.sources
    }


def _list_manifest_texts(pipeline: Pipeline) -> Iterator[tuple[str, str]]:
    yield "description", pipeline.description
    documents: dict[str, TableDoc] = {f"sources.{name}": source for name, source in pipeline.sources.items()}
    documents |= {f"outputs.{name}": document for name, document in pipeline.outputs.items()}
    for entry, document in documents.items():
        yield f"{entry}.description", document.description
        yield f"{entry}.columns", "\n".join(f"{name}: {text}" for name, text in document.columns.items())
    for name, text in pipeline.rules.items():
        yield f"rules.{name}", text
    for name, choices in pipeline.parameters.items():
        yield f"parameters.{name}", "\n".join(f"{name} = {choice!r}" for choice in choices)
    for stage in pipeline.stages:
        yield f"stages.{stage.id}.contract", stage.contract.model_dump_json() if stage.contract else ""
