"""Business rules that vary by seed: `__NAME__` in code and documents stands for a parameter's value."""

import re
from collections.abc import Mapping
from dataclasses import replace
from random import Random
from typing import Any

from pipeline_doctor.pipelines.manifest import TableDoc
from pipeline_doctor.pipelines.model import Pipeline

PLACEHOLDER_PATTERN = re.compile(r"__([A-Z][A-Z0-9_]*?)__")


def sample_parameters(pipeline: Pipeline, random: Random) -> dict[str, Any]:
    """Sample a value for each parameter. A mapping value gives `<parameter>_<key>` for each of its keys."""
    values: dict[str, Any] = {}
    for name, choices in pipeline.parameters.items():
        choice = random.choice(choices)
        if isinstance(choice, dict):
            values.update({f"{name}_{key}": value for key, value in choice.items()})
        else:
            values[name] = choice
    return values


def substitute_parameters(pipeline: Pipeline, values: Mapping[str, Any]) -> Pipeline:
    """Return `pipeline` with `values` substituted for the placeholders in its code and documents."""

    def substitute_text(text: str) -> str:
        return PLACEHOLDER_PATTERN.sub(lambda match: str(values.get(match[1].lower(), match[0])), text)

    def substitute_doc[Doc: TableDoc](doc: Doc) -> Doc:
        columns = {name: substitute_text(text) for name, text in doc.columns.items()}
        return doc.model_copy(update={"description": substitute_text(doc.description), "columns": columns})

    return replace(
        pipeline,
        description=substitute_text(pipeline.description),
        sources={name: substitute_doc(source) for name, source in pipeline.sources.items()},
        stages=tuple(replace(stage, code=substitute_text(stage.code)) for stage in pipeline.stages),
        outputs={name: substitute_doc(doc) for name, doc in pipeline.outputs.items()},
        rules={name: substitute_text(text) for name, text in pipeline.rules.items()},
        incident={stage_id: substitute_text(code) for stage_id, code in pipeline.incident.items()},
        parameters={},
    )
