"""Grades a scenario task. Partial credit is the weighted share of defects repaired on the hidden batches."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import prod
from statistics import fmean

import pyarrow as pa

from pipeline_doctor.engines.registry import PANDAS, READING
from pipeline_doctor.engines.sql_dialect import fold_identifier
from pipeline_doctor.graders.assessment import CORRECT_ASSESSMENT, Assessment
from pipeline_doctor.graders.episode_score import MAX_UNSOLVED_SCORE
from pipeline_doctor.graders.rubric.config import RubricItem
from pipeline_doctor.graders.rubric.memoization import memoize_per_runner
from pipeline_doctor.graders.rubric.table_scorer import TableScore, TableScorer
from pipeline_doctor.pipelines.model import Stage
from pipeline_doctor.sandbox.graph import Node, SourceNode, StageNode, build_graph, create_stage_node
from pipeline_doctor.sandbox.runner import SandboxRunner
from pipeline_doctor.table_versions import create_query_node, get_current_table_nodes, is_database_stage

PASS_THROUGH_CODE = "result = df"


@dataclass(frozen=True)
class RubricBatch:
    sources: Mapping[str, SourceNode]
    scorers: Mapping[str, TableScorer]
    """Target table name to its scorer on this batch."""


class RubricGrader:
    """Grades submissions for one scenario. Thread-safe."""

    def __init__(
        self, rubric: Sequence[RubricItem], visible_batch: RubricBatch, hidden_batches: Sequence[RubricBatch]
    ) -> None:
        self._rubric = rubric
        self._visible_batch = visible_batch
        self._hidden_batches = hidden_batches

    def assess(self, stages: tuple[Stage, ...], runner: SandboxRunner) -> Assessment:
        if is_database_stage(stages[0]):
            # The output cache accepts a loaded database only before the worker has run submitted SQL.
            for batch in self._hidden_batches:
                runner.get_result(build_graph(stages[:1], batch.sources)[stages[0].id])
        used_nodes: list[Node] = []
        batch_scores = [
            _score_batch(batch, stages, self._build_graph(batch, stages, runner, used_nodes), runner)
            for batch in self._hidden_batches
        ]
        table_scores = [score for scores in batch_scores for score in scores.values()]
        visible_graph = self._build_graph(self._visible_batch, stages, runner, used_nodes)
        is_correct = all(score.is_correct for score in table_scores) and all(
            score.is_correct for score in _score_batch(self._visible_batch, stages, visible_graph, runner).values()
        )
        runner.retain_nodes(used_nodes)
        if is_correct:
            return CORRECT_ASSESSMENT
        return Assessment(
            is_correct=False,
            stage_score=fmean(score.is_correct for score in table_scores),
            row_score=fmean(score.row_score for score in table_scores),
            column_score=fmean(score.column_score for score in table_scores),
            credit=MAX_UNSOLVED_SCORE * fmean(map(self._compute_credit, batch_scores)),
        )

    def _compute_credit(self, scores: Mapping[str, TableScore]) -> float:
        """A table with no rubric item starts correct, so its retention scales the credit of every item."""
        earned_weight = sum(
            item.weight * scores[item.table].gains.get(item.name, 0) * scores[item.table].retention
            for item in self._rubric
        )
        total_weight = sum(item.weight for item in self._rubric)
        other_tables = scores.keys() - {item.table for item in self._rubric}
        return earned_weight / total_weight * prod(scores[name].retention for name in other_tables)

    def _build_graph(
        self, batch: RubricBatch, stages: tuple[Stage, ...], runner: SandboxRunner, used_nodes: list[Node]
    ) -> dict[str, Node]:
        """Return name to node, and append each stage's node to `used_nodes`.

        SQL that fails on a hidden batch is rolled back on that batch, as `execute_sql` does on the visible batch.
        """
        graph: dict[str, Node] = dict(batch.sources)
        for stage in stages:
            inputs = {name: graph[name] for name in stage.inputs}
            node = inputs[stage.inputs[0]] if _is_pass_through(stage) else create_stage_node(stage, inputs)
            used_nodes.append(node)
            can_roll_back = is_database_stage(stage) and stage is not stages[0] and batch is not self._visible_batch
            graph[stage.id] = inputs[stage.inputs[0]] if can_roll_back and runner.get_result(node).error else node
        return graph


def is_requirement_met(requirement: str, database: Node, runner: SandboxRunner) -> bool:
    """Return whether the SQL expression `requirement` evaluates to 1 on `database`."""
    table = runner.fetch_table(create_query_node(database, f"SELECT ({requirement}) AS is_met"))
    return table is not None and table.shape == (1, 1) and table[0].to_pylist() == [1]


def _is_pass_through(stage: Stage) -> bool:
    return stage.engine == PANDAS and len(stage.inputs) == 1 and stage.code.rstrip("\n") == PASS_THROUGH_CODE


def _score_batch(
    batch: RubricBatch, stages: tuple[Stage, ...], graph: Mapping[str, Node], runner: SandboxRunner
) -> dict[str, TableScore]:
    table_nodes = get_current_table_nodes(stages, graph, runner)
    last_node = graph[stages[-1].id]
    scores = {}
    for name, scorer in batch.scorers.items():
        node = create_query_node(last_node, scorer.target.query) if scorer.target.query else table_nodes.get(name)
        score = TableScore() if node is None else _score_node(scorer, node, runner)
        unmet_gains = {
            item.name: 0.0
            for item in scorer.items
            if item.requires and score.gains and not is_requirement_met(item.requires, last_node, runner)
        }
        scores[name] = replace(score, gains={**score.gains, **unmet_gains}, is_correct=False) if unmet_gains else score
    return scores


def _score_node(scorer: TableScorer, node: Node, runner: SandboxRunner) -> TableScore:
    def compute_score() -> TableScore:
        return scorer.score_table(_fetch_graded_table(node, runner), memoize_per_runner(runner, scorer, dict))

    return memoize_per_runner(runner, (scorer, node.key), compute_score)


def _fetch_graded_table(node: Node, runner: SandboxRunner) -> pa.Table | None:
    """Fetch the table. The column names of a database table are lower-cased, unless that makes two of them equal."""
    table = runner.fetch_table(node)
    if table is not None and isinstance(node, StageNode) and node.stage.engine == READING:
        names = list(map(fold_identifier, table.column_names))
        return table.rename_columns(names) if len(set(names)) == len(names) else table
    return table
