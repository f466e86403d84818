"""Tables that an episode modifies by appending stages. A table's name refers to its latest version."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from pipeline_doctor.engines.database import MAX_TABLES, UNCHANGED
from pipeline_doctor.engines.registry import DATABASE, READING, get_engine
from pipeline_doctor.engines.sql_dialect import quote_identifier
from pipeline_doctor.pipelines.model import Stage
from pipeline_doctor.sandbox.graph import Node, create_stage_node
from pipeline_doctor.sandbox.runner import SandboxRunner


@dataclass(frozen=True)
class TableVersionStage(Stage):
    """A pandas stage whose output is the next version of `table`."""

    table: str = ""


def create_database_stage(stage_id: str, inputs: Iterable[str], script: str) -> Stage:
    """Return a stage that runs the SQL in `script` and outputs the modified database."""
    return Stage(id=stage_id, engine=DATABASE, inputs=tuple(inputs), code=script)


def is_database_stage(stage: Stage) -> bool:
    return get_engine(stage.engine).returns_database


def get_latest_stage_ids(stages: Iterable[Stage]) -> dict[str, str]:
    """Return table name to the id of the stage that outputs its latest version."""
    return {stage.table: stage.id for stage in stages if isinstance(stage, TableVersionStage)}


def create_query_node(database: Node, query: str) -> Node:
    """Return the node for the result of `query` on `database`."""
    stage = Stage(id="reading", engine=READING, inputs=("database",), code=query)
    return create_stage_node(stage, {"database": database})


def create_table_node(database: Node, name: str) -> Node:
    """Return the node for all rows of the table or view `name` in `database`."""
    return create_query_node(database, f"SELECT * FROM {quote_identifier(name)}")


def get_current_table_nodes(
    stages: tuple[Stage, ...], stage_nodes: Mapping[str, Node], runner: SandboxRunner
) -> dict[str, Node]:
    """Return table name to the node of its latest version.

    A database table is read from the last stage that wrote to it, so an unchanged table keeps its node key.
    """
    last_writers: dict[str, Node] = {}
    for node in (stage_nodes[stage.id] for stage in stages if is_database_stage(stage)):
        table_states = list(runner.get_result(node).dtypes.items())[:MAX_TABLES]
        last_writers = {
            name: last_writers.get(name, node) if state == UNCHANGED else node for name, state in table_states
        }
    nodes = {name: stage_nodes[stage_id] for name, stage_id in get_latest_stage_ids(stages).items()}
    return nodes | {name: create_table_node(node, name) for name, node in last_writers.items()}
