"""Lists the text mutations on rule lines of the library and classic pipelines that grading would accept.

Each survivor must be equivalent to the original on valid data. Run: `python -m benchmarks.library_mutations [SEED...]`.
"""

import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from random import Random

import pandas as pd
import pyarrow as pa

from benchmarks.bare import run_bare
from pipeline_doctor.faults.mutations import Mutation, list_mutations
from pipeline_doctor.graders.comparison import are_tables_equal
from pipeline_doctor.pipelines.builtin import PIPELINES_DIRECTORY, generate_batch, load_library
from pipeline_doctor.pipelines.loader import load_pipeline
from pipeline_doctor.pipelines.model import Batch, Pipeline, Stage
from pipeline_doctor.pipelines.parameters import sample_parameters, substitute_parameters
from pipeline_doctor.tasks.cache import DEFAULT_ROW_COUNT
from pipeline_doctor.tasks.task import HIDDEN_BATCH_COUNT


def judge_mutations(
    template: Pipeline, seed: int, is_selected: Callable[[Mutation], bool] = lambda _: True
) -> Iterator[tuple[Stage, Mutation, bool]]:
    """Yield each selected mutation on a rule line, and whether it gives the expected tables on every batch."""
    random = Random(seed)
    parameters = sample_parameters(template, random)
    pipeline = substitute_parameters(template, parameters)
    runs = [
        run_bare(pipeline.stages, generate_batch(template, random.getrandbits(128), DEFAULT_ROW_COUNT, parameters))
        for _ in range(1 + HIDDEN_BATCH_COUNT)
    ]
    for stage in pipeline.stages:
        for mutation in list_mutations(stage.code, stage.engine):
            if mutation.line_number in (stage.rule_by_line or {}) and is_selected(mutation):
                mutant = replace(stage, code=mutation.code)
                yield stage, mutation, all(_matches_run(pipeline, mutant, expected) for expected in runs)


def _matches_run(pipeline: Pipeline, mutant: Stage, expected: Batch) -> bool:
    """Run `mutant`, then only the stages whose inputs changed."""
    tables = dict(expected)
    changed_names: set[str] = set()
    for stage in pipeline.stages:
        if stage.id != mutant.id and changed_names.isdisjoint(stage.inputs):
            continue
        try:
            tables = run_bare([mutant if stage.id == mutant.id else stage], tables)
        except Exception:  # A mutant can raise anything, and then fails grading.
            return False
        if not tables[stage.id].equals(expected[stage.id]):
            changed_names.add(stage.id)
            if stage.id in pipeline.outputs and not _are_frames_equal(tables[stage.id], expected[stage.id]):
                return False
    return True


def _are_frames_equal(actual: pd.DataFrame, expected: pd.DataFrame) -> bool:
    return are_tables_equal(*(pa.Table.from_pandas(frame, preserve_index=False) for frame in (actual, expected)))


def main() -> None:
    classic = [load_pipeline(path.parent) for path in sorted(PIPELINES_DIRECTORY.glob("classic/*/pipeline.yaml"))]
    results = []
    for template in [*load_library().values(), *classic]:
        for seed in map(int, sys.argv[1:] or ["0"]):
            for stage, mutation, survives in judge_mutations(template, seed):
                results.append(survives)
                if survives:
                    line = stage.code.splitlines()[mutation.line_number - 1].strip()
                    print(f"{template.name}.{stage.id}: {mutation}: {line}")
    print(f"{sum(results)} of {len(results)} mutations survive")


if __name__ == "__main__":
    main()
