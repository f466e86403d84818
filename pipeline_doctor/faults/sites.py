"""Finds the sites in a pipeline where a kind of fault can be injected."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from random import Random

from pipeline_doctor.engines.registry import PANDAS, get_engine
from pipeline_doctor.faults.drift.feed import Feed
from pipeline_doctor.faults.pandas.code import PythonCode
from pipeline_doctor.faults.registry import DRIFT, Drift, Edit, FaultKind, apply_edits
from pipeline_doctor.faults.sqlite.code import SqlCode
from pipeline_doctor.pipelines.model import Batch, Pipeline, Stage

_PARSERS_BY_LANGUAGE: dict[str, type[PythonCode | SqlCode]] = {"python": PythonCode, "sql": SqlCode}


@dataclass(frozen=True)
class Fault:
    """A fault kind applied at one site."""

    kind: FaultKind
    stage_id: str
    faulty_code: str
    """The stage code at the start of the episode."""
    repaired_code: str
    evidence: str
    """The rule or notice that identifies the fault; empty if the evidence is a reference run."""
    source: str = ""
    drift: Drift | None = None
    edits: tuple[Edit, ...] = field(default=(), compare=False)
    """The edits that turn `repaired_code` into `faulty_code`. Empty for drift."""

    def list_drift_rivals(self) -> list[tuple[str, Fault]]:
        """Return a description of each rival of the drift, and a fault whose repaired code is that rival."""
        if self.drift is None:
            return []
        repair = self.drift.repair.rstrip()
        return [
            (description, replace(self, drift=rival, repaired_code=self.repaired_code.replace(repair, rival.repair, 1)))
            for description, rival in self.drift.rivals
        ]


@dataclass
class FaultSites:
    """Finds candidate faults in `pipeline`. Whether a candidate changes any output is validated later."""

    pipeline: Pipeline
    visible_batch: Batch

    def find_faults(self, kind: FaultKind, random: Random) -> list[Fault]:
        """Return the distinct faults of `kind`. Only drift kinds draw from `random`."""
        if kind.target == DRIFT:
            return [fault for feed in self.feeds for fault in self.find_feed_faults(kind, feed, random)]
        stages = (stage for stage in self.pipeline.stages if kind.supports_engine(stage.engine))
        return list(dict.fromkeys(fault for stage in stages for fault in self._find_code_faults(kind, stage)))

    def _find_code_faults(self, kind: FaultKind, stage: Stage) -> Iterator[Fault]:
        for faulty_code, edits in _find_rewrites(kind, stage.code):
            line_numbers = [line for edit in edits for line in _get_edited_lines(stage.code, edit)]
            if stage.rule_by_line is None:
                evidence = ""
            elif all(line_number in stage.rule_by_line for line_number in line_numbers):
                evidence = self.pipeline.rules[stage.rule_by_line[line_numbers[0]]]
            else:
                continue
            yield Fault(
                kind=kind,
                stage_id=stage.id,
                faulty_code=faulty_code,
                repaired_code=stage.code,
                evidence=evidence,
                edits=edits,
            )

    @cached_property
    def feeds(self) -> list[Feed]:
        """The sources that exactly one pandas stage reads. Their drift is repaired in that stage."""
        feeds = []
        for name, source in self.pipeline.sources.items():
            match self.pipeline.find_consumers(name):
                case [stage] if stage.engine == PANDAS:
                    variable = "df" if stage.inputs[0] == name and not _uses_variable(stage, name) else name
                    feed = Feed(
                        name=name,
                        source=source,
                        frame=self.visible_batch[name],
                        variable=variable,
                        reader_code=stage.code,
                    )
                    feeds.append(feed)
        return feeds

    def find_feed_faults(self, kind: FaultKind, feed: Feed, random: Random) -> Iterator[Fault]:
        """Yield the faults of the drift kind `kind` in one of `feeds`."""
        (stage,) = self.pipeline.find_consumers(feed.name)
        needs_df_alias = feed.variable == stage.inputs[0] and _uses_variable(stage, "df")
        alias = f"df = {feed.variable}.copy()\n" if needs_df_alias else ""
        for drift in kind.find(feed, random):
            yield Fault(
                kind=kind,
                stage_id=stage.id,
                faulty_code=stage.code,
                repaired_code=f"{drift.repair.rstrip()}\n{alias}{stage.code}",
                evidence=drift.notice,
                source=feed.name,
                drift=drift,
            )


def _uses_variable(stage: Stage, variable: str) -> bool:
    return re.search(rf"(?<![\w.\"']){variable}\b", stage.code) is not None


@lru_cache(maxsize=1024)
def _parse_code(engine: str, code: str) -> PythonCode | SqlCode:
    return _PARSERS_BY_LANGUAGE[get_engine(engine).language](code)


@lru_cache(maxsize=32_768)
def _find_rewrites(kind: FaultKind, code: str) -> tuple[tuple[str, tuple[Edit, ...]], ...]:
    """Return each faulty version of `code`, with its edits."""
    rewrites = []
    for rewrite in kind.find(_parse_code(kind.target, code)):
        edits = sorted([rewrite] if isinstance(rewrite, Edit) else rewrite)
        if (faulty_code := apply_edits(code, edits)) != code:
            rewrites.append((faulty_code, tuple(edits)))
    return tuple(rewrites)


def _get_edited_lines(code: str, edit: Edit) -> range:
    """Return the 1-based numbers of the lines that `edit` changes, ignoring leading and trailing whitespace."""
    old_text = code[edit.start : edit.end]
    start = edit.start + len(old_text) - len(old_text.lstrip()) if old_text.strip() else edit.start
    first_line = code.count("\n", 0, start) + 1
    return range(first_line, first_line + old_text.strip().count("\n") + 1)
