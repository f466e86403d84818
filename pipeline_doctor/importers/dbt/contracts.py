"""Converts dbt's four generic tests to stage contracts."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import Any

from pipeline_doctor.importers.dbt.errors import NodeRejectedError
from pipeline_doctor.importers.dbt.manifest import DbtManifest, DbtNode, NodeConfig
from pipeline_doctor.importers.dbt.templates import parse_reference

GENERIC_TESTS = ("not_null", "unique", "accepted_values", "relationships")
_LITERAL_PATTERN = re.compile(r"(?i)[+-]?\d+(?:\.\d+)?|true|false|'(?P<text>[^']*)'")


class ContractBuilder:
    """Collects the tests of the imported nodes. `names` and `columns` give each node's table name and columns by id."""

    def __init__(self, manifest: DbtManifest, names: Mapping[str, str], columns: Mapping[str, Collection[str]]) -> None:
        self._nodes = manifest.nodes_by_id
        self._names = names
        self._columns = columns
        self.contracts: defaultdict[str, dict[str, Any]] = defaultdict(dict)
        """The manifest entry of each node's contract, by node id."""
        self.skipped_tests: dict[str, str] = {}
        """The reason for each test of an imported node that is not part of a contract, by test name."""
        for _, test in sorted(manifest.nodes.items()):
            if test.resource_type == "test" and not names.keys().isdisjoint(test.depends_on.nodes):
                try:
                    self._add_test(test)
                except NodeRejectedError as error:
                    self.skipped_tests[test.name] = str(error)

    def find_key(self, node_id: str) -> list[str]:
        """Return the first column that is tested to be both unique and not null, as a list, or an empty list."""
        contract = self.contracts[node_id]
        return [name for name in contract.get("unique_columns", ()) if name in contract.get("not_null", ())][:1]

    def _add_test(self, test: DbtNode) -> None:
        metadata = test.test_metadata
        if metadata is None or metadata.name not in GENERIC_TESTS or metadata.namespace not in (None, "dbt"):
            raise NodeRejectedError(f"only {', '.join(GENERIC_TESTS)} tests are imported")
        if test.config.severity.lower() != "error":
            raise NodeRejectedError(f"its severity is {test.config.severity!r}")
        for option in ("where", "error_if", "fail_calc"):
            if getattr(test.config, option) != NodeConfig.model_fields[option].default:
                raise NodeRejectedError(f"it sets `{option}`")
        arguments = metadata.arguments
        model_expression = re.sub(r"(?s)^\{\{ get_where_subquery\((.*)\) }}$", r"\1", str(arguments.get("model")))
        node_id = self._find_node(test, model_expression)
        column = self._resolve_column(node_id, arguments.get("column_name"))
        if self._nodes[node_id].resource_type != "model" and metadata.name not in ("unique", "not_null"):
            raise NodeRejectedError("a source has no contract")
        contract = self.contracts[node_id]
        match metadata.name:
            case "not_null":
                contract.setdefault("not_null", []).append(column)
            case "unique":
                contract.setdefault("unique_columns", []).append(column)
            case "accepted_values":
                _add_constraint(contract, metadata.name, column, _parse_accepted_values(arguments))
            case "relationships":
                parent_id = self._find_node(test, str(arguments.get("to")))
                parent = f"{self._names[parent_id]}.{self._resolve_column(parent_id, arguments.get('field'))}"
                _add_constraint(contract, metadata.name, column, parent)

    def _find_node(self, test: DbtNode, expression: str) -> str:
        key = parse_reference(expression)
        match [id for id in test.depends_on.nodes if id in self._names and self._nodes[id].reference_key == key]:
            case [node_id]:
                return node_id
        raise NodeRejectedError(f"{expression[:100]} was not imported")

    def _resolve_column(self, node_id: str, expression: object) -> str:
        """Return the column that `expression` names, in the table's own letter case."""
        if not isinstance(expression, str) or not re.fullmatch(r'\w+|"[^"]+"|`[^`]+`', expression):
            raise NodeRejectedError(f"it tests the expression {str(expression)[:100]!r} instead of a column")
        return resolve_column_name(expression.strip('"`'), self._columns[node_id])


def resolve_column_name(name: str, column_names: Collection[str]) -> str:
    """Return the member of `column_names` that equals `name` ignoring case, or else `name`."""
    return next((other for other in column_names if other.lower() == name.lower()), name)


def _add_constraint(contract: dict[str, Any], kind: str, column: str, value: object) -> None:
    if contract.setdefault(kind, {}).setdefault(column, value) != value:
        raise NodeRejectedError(f"{column} already has another {kind} test")


def _parse_accepted_values(arguments: Mapping[str, Any]) -> list[str]:
    """Return the text of each value. dbt writes them into SQL, in quotes unless `quote` is false."""
    values = arguments.get("values")
    if not isinstance(values, list) or not all(isinstance(value, str | int | float) for value in values):
        raise NodeRejectedError("`values` is not a list of literals")
    texts = [str(value) for value in values]
    if any("{{" in text or "{%" in text for text in texts):
        raise NodeRejectedError("`values` contains Jinja")
    if arguments.get("quote", True):
        return [text.replace("''", "'") for text in texts]
    matches = [match for text in texts if (match := _LITERAL_PATTERN.fullmatch(text))]
    if len(matches) < len(texts):
        raise NodeRejectedError("`values` contains a SQL expression")
    return [match[0] if match["text"] is None else match["text"] for match in matches]
