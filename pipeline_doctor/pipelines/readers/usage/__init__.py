"""Static analysis of how a pipeline's stages use the columns of a source.

A reader converts `$1,250.50` to a number only if no stage depends on that spelling. The analysis matches columns by
name. Where it cannot name the operand of a string operation, it assumes that every column is the operand.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

from pipeline_doctor.engines.registry import get_engine
from pipeline_doctor.pipelines.model import Pipeline, Stage, find_downstream
from pipeline_doctor.pipelines.readers.usage.facts import (
    ANY_COLUMN,
    CodeFacts,
    Fact,
    Literal,
    Substring,
    Use,
    fold_name,
)
from pipeline_doctor.pipelines.readers.usage.python_code import analyze_python

MAX_CACHED_STAGES = 512
_PROTECTIVE_USES = (Use.TEXT, Use.NULL_TEST, Use.DATE_PARSER, Use.COLUMN_MATCH, Use.PATTERN_MATCH)


@dataclass(frozen=True)
class ColumnUsage:
    """What the stages do with one column, under any of its names."""

    facts: frozenset[Fact] = frozenset()

    def has_use(self, *uses: Use) -> bool:
        return not self.facts.isdisjoint(uses)

    @property
    def literals(self) -> list[str]:
        return [fact.text for fact in self.facts if isinstance(fact, Literal) and fact.text]

    @property
    def substrings(self) -> list[Substring]:
        return [fact for fact in self.facts if isinstance(fact, Substring)]


@dataclass(frozen=True)
class SourceUsage:
    """What the stages downstream of one source do. The default instance describes a source that no stage reads."""

    stages: Sequence[CodeFacts] = ()
    required_names: frozenset[str] = frozenset()
    """The names that the source must provide if it has such a column in any spelling."""
    referring_texts: Sequence[tuple[str, re.RegexFlag]] = ()
    """The stage code and manifest entries that may refer to a column, with the flags that match its name."""
    _cache: dict[str, ColumnUsage] = field(default_factory=dict, init=False, compare=False)

    @property
    def read_names(self) -> set[str]:
        """The columns that a stage reads and no stage creates. Any source may provide them."""
        created_names = {name for stage in self.stages for name in stage.created_names}
        return {name for stage in self.stages for name in stage.read_names} - created_names

    @property
    def strings(self) -> set[str]:
        return {text for stage in self.stages for text in stage.strings}

    def get_column(self, name: str) -> ColumnUsage:
        if name not in self._cache:
            # An unnamed column may be this one, so it adds the facts that prevent a conversion or an error.
            protective_facts = {
                fact
                for fact in self._collect_facts(ANY_COLUMN)
                if fact in _PROTECTIVE_USES or not isinstance(fact, Use)
            }
            self._cache[name] = ColumnUsage(frozenset(self._collect_facts(fold_name(name)) | protective_facts))
        return self._cache[name]

    def _collect_facts(self, folded_name: str) -> set[Fact]:
        names = [folded_name]
        facts: set[Fact] = set()
        for name in names:
            for stage in self.stages:
                facts.update(stage.facts.get(name, ()))
                names += sorted(stage.aliases.get(name, set()).difference(names))
        return facts

    def add_text_use(self, names: Iterable[str]) -> SourceUsage:
        """Return a copy in which the columns `names`, and those that flow into them, are read as text."""
        facts = CodeFacts()
        facts.add_facts(names, Use.TEXT)
        return replace(self, stages=[*self.stages, facts])

    def add_required_names(self, names: Iterable[str]) -> SourceUsage:
        return replace(self, required_names=self.required_names.union(names))

    def count_read_names(self, names: Iterable[str]) -> int:
        """Count the `names` that a stage reads as a column."""
        read_names = {fold_name(name) for stage in self.stages for name in stage.read_names - stage.created_names}
        return sum(fold_name(name) in read_names for name in names)

    def find_required_spelling(self, name: str) -> str:
        """Return `order_id` for the `name` `Order ID` if stages read the former and never mention the latter."""
        spellings = [other for other in self.required_names if fold_name(other) == fold_name(name)]
        if len(spellings) != 1 or any(
            re.search(rf"(?<!\w){re.escape(name)}(?!\w)", code, flags) for code, flags in self.referring_texts
        ):
            return name
        return spellings[0]


def analyze_usage(pipeline: Pipeline, source_name: str) -> SourceUsage:
    """Analyze the stages downstream of `source_name`. Their parameters must have been substituted."""
    downstream_names = find_downstream(pipeline.stages, [source_name])
    stages = [stage for stage in pipeline.stages if stage.id in downstream_names]
    stage_facts = [_analyze_code(stage.engine, _list_sources(stage), stage.inputs) for stage in stages]
    required_names = {
        name
        for stage, facts in zip(stages, stage_facts, strict=True)
        if stage.inputs == (source_name,)
        for name in facts.read_names - facts.created_names
    }
    required_names.update(name for facts in stage_facts for name in facts.shared_keys - facts.created_names)
    required_names.update(_list_source_columns(pipeline, source_name))
    contract_facts = CodeFacts()
    for stage in stages:
        contract_facts.add_facts(stage.contract.range if stage.contract else [], Use.ARITHMETIC)
        contract_facts.read_names.update(stage.contract.columns if stage.contract else [])
    # SQL reads a header in any letter case and publishes it as the file has it, and so does a known-good table.
    sql_flags = re.IGNORECASE if any(pipeline.expected_paths.values()) else re.NOFLAG
    referring_texts = [
        (code, sql_flags if get_engine(stage.engine).language == "sql" else re.NOFLAG)
        for stage in stages
        for code in _list_sources(stage)
    ]
    manifest_entries = (
        *(pipeline.split_by, pipeline.links, pipeline.allow_columns, pipeline.mask_columns),
        *(list(table.columns) for table in pipeline.outputs.values()),
        *(list(stage.contract.model_dump().values()) for stage in stages if stage.contract),
    )
    referring_texts.append((repr(manifest_entries), re.NOFLAG))
    return SourceUsage([*stage_facts, contract_facts], frozenset(required_names), referring_texts)


def _list_source_columns(pipeline: Pipeline, source_name: str) -> list[str]:
    """Return the columns of `source_name` that its options or `split_by` name."""
    split_by = pipeline.split_by or []
    split_columns = split_by if isinstance(split_by, list) else split_by.get(source_name, [])
    source = pipeline.sources[source_name]
    mappings = [option for _, option in source if isinstance(option, dict)]
    return [*split_columns, *source.key, *(name for mapping in mappings for name in mapping)]


def _list_sources(stage: Stage) -> tuple[str, ...]:
    return (stage.code, *stage.modules.values())


@lru_cache(MAX_CACHED_STAGES)
def _analyze_code(engine_name: str, sources: tuple[str, ...], input_names: tuple[str, ...]) -> CodeFacts:
    # Imported lazily: sqlglot is slow to import.
    from sqlglot.errors import SqlglotError

    from pipeline_doctor.pipelines.readers.usage.sql_code import analyze_sql

    try:
        if dialect := get_engine(engine_name).dialect.sqlglot_name:
            return analyze_sql(sources[0], dialect)
        return analyze_python(sources, input_names)
    except SqlglotError, SyntaxError, ValueError, RecursionError, MemoryError:
        facts = CodeFacts()
        facts.add_facts([ANY_COLUMN], Use.TEXT)
        return facts


__all__ = ["ColumnUsage", "SourceUsage", "Substring", "Use", "analyze_usage", "fold_name"]
