"""Converts between the relations that a model reads and the input names that its stage reads."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from sqlglot import exp

from pipeline_doctor.engines.sql_dialect import quote_identifier
from pipeline_doctor.faults.registry import Edit, apply_edits
from pipeline_doctor.importers.dbt.errors import NodeRejectedError
from pipeline_doctor.importers.dbt.manifest import DbtNode
from pipeline_doctor.importers.dbt.translation import DUCKDB_DIALECT, parse_query, reject_on_sql_error, translate_query
from pipeline_doctor.pipelines.validation import MAX_STAGE_BYTES

INPUT_SCHEMA = "main"


def get_model_sql(model: DbtNode) -> str:
    """Return the compiled SQL of `model`, without the CTEs that dbt injected for ephemeral models."""
    if model.language != "sql":
        raise NodeRejectedError(f"it is a {model.language} model; only SQL models are imported")
    if (code := model.compiled_code) is None:
        raise NodeRejectedError("the manifest has no compiled SQL for it; run `dbt compile`")
    if model.extra_ctes:
        ctes = ", ".join(cte.sql for cte in model.extra_ctes)
        before, found, after = code.partition(ctes)
        if not found:
            raise NodeRejectedError("its compiled SQL does not contain the ephemeral models that the manifest lists")
        # dbt either extends the model's own WITH clause or adds one.
        code = before + after[2:] if after.startswith(", ") else before.removesuffix("with") + after.removeprefix(" ")
    code = code.replace("\r\n", "\n").strip()
    check_code_size(code)
    return code


def check_code_size(code: str) -> None:
    if (size_bytes := len(code.encode())) > MAX_STAGE_BYTES:
        raise NodeRejectedError(f"its {size_bytes:,} bytes of SQL are over the limit of {MAX_STAGE_BYTES:,} bytes")


def parse_relation(relation: str, dialect: str) -> tuple[str, ...]:
    """Return the lower-case parts of a qualified table name."""
    with reject_on_sql_error(f"the relation {relation!r} is not a table name"):
        return _fold_parts(exp.to_table(relation, dialect=dialect).parts)


def convert_model_sql(code: str, dialect: str, names_by_relation: Mapping[str, str]) -> tuple[str, tuple[str, ...]]:
    """Return `code` as a DuckDB stage, with that stage's inputs. Raise `NodeRejectedError` if that is not possible."""
    names_by_parts = {parse_relation(relation, dialect): name for relation, name in names_by_relation.items()}
    query = parse_query(code, dialect)
    cte_names = {cte.alias.lower() for cte in query.find_all(exp.CTE)}
    qualifier_names = _list_qualifiers(query)
    edits = []
    input_names = []
    for table in _find_input_tables(query):
        if (name := names_by_parts.get(_fold_parts(table.parts))) is None:
            raise NodeRejectedError(
                f"it reads {exp.table_name(table)}, which is not a `ref` or `source`; "
                "for an incremental model, run `dbt compile --full-refresh`"
            )
        input_names.append(name)
        text = f"{INPUT_SCHEMA}.{name}" if name.lower() in cte_names else name
        edits.append(_replace_table(code, table, qualifier_names, text, name))
    for column in query.find_all(exp.Column):
        if len(qualifiers := column.parts[:-1]) > 1 and _fold_parts(qualifiers) in names_by_parts:
            edits.append(Edit(*_get_span(qualifiers), code[slice(*_get_span(qualifiers[-1:]))]))
    return translate_query(apply_edits(code, edits), dialect), tuple(dict.fromkeys(input_names))


def find_used_columns(code: str, dialect: str, column_names: Iterable[str]) -> list[str]:
    """Return those of `column_names` that are part of a column reference in `code`, such as `address.city`."""
    columns = parse_query(code, dialect).find_all(exp.Column)
    used_names = {part for column in columns for part in _fold_parts(column.parts)}
    return sorted(name for name in column_names if name.lower() in used_names)


def replace_inputs(code: str, replacements: Mapping[str, tuple[str, str]]) -> str:
    """Replace each input of the DuckDB stage `code`. `replacements` maps its lower-case name to (text, table name)."""
    query = parse_query(code, DUCKDB_DIALECT)
    qualifier_names = _list_qualifiers(query)
    tables = _find_input_tables(query)
    edits = [_replace_table(code, table, qualifier_names, *_get_input(table, replacements)) for table in tables]
    return apply_edits(code, edits)


def normalize_stage_code(code: str, names: Mapping[str, str]) -> str:
    """Return text that is equal for two spellings of one stage. `names` maps each lower-case name of an input to it."""
    query = parse_query(code, DUCKDB_DIALECT)
    tables = _find_input_tables(query)
    for table in tables:
        name = _get_input(table, names)
        if not table.alias:
            table.set("alias", exp.TableAlias(this=table.this.copy()))
        table.set("this", exp.to_identifier(name))
        table.set("db", exp.to_identifier(INPUT_SCHEMA))
    qualifiers = _list_qualifiers(query)
    for table in tables:
        if table.alias.lower() not in qualifiers and not table.alias_column_names:
            table.set("alias", None)
    with reject_on_sql_error("it cannot be formatted"):
        return query.sql(DUCKDB_DIALECT, comments=False, identify=True)


def _get_input[T](table: exp.Table, values_by_name: Mapping[str, T]) -> T:
    if table.name.lower() not in values_by_name or table.db.lower() not in ("", INPUT_SCHEMA):
        raise NodeRejectedError(f"it reads {exp.table_name(table)}, which is not a `ref` or `source` of the model")
    return values_by_name[table.name.lower()]


def _find_input_tables(query: exp.Expr) -> list[exp.Table]:
    """Return the tables that are neither CTEs nor functions, in the order of the text."""
    tables = (table for table in query.find_all(exp.Table) if isinstance(table.this, exp.Identifier))
    inputs = (table for table in tables if table.db or table.name.lower() not in _iter_visible_ctes(table))
    return sorted(inputs, key=lambda table: _get_span(table.parts))


def _iter_visible_ctes(node: exp.Expr) -> Iterator[str]:
    while parent := node.parent:
        if isinstance(parent, exp.With):
            ctes = parent.expressions if parent.recursive else parent.expressions[: node.index]
        else:
            with_clause = parent.args.get("with_")
            ctes = with_clause.expressions if with_clause and with_clause is not node else []
        yield from (cte.alias.lower() for cte in ctes)
        node = parent


def _replace_table(code: str, table: exp.Table, qualifier_names: set[str], text: str, table_name: str) -> Edit:
    """Replace `table` with `text`, which names `table_name`. The old name becomes an alias if a column uses it."""
    if not table.alias and table.name.lower() in qualifier_names and table.name.lower() != table_name.lower():
        old_name = code[slice(*_get_span(table.parts[-1:]))]
        text += f" as {old_name if '.' not in old_name else quote_identifier(table.name)}"
    return Edit(*_get_span(table.parts), text)


def _list_qualifiers(query: exp.Expr) -> set[str]:
    return {column.table.lower() for column in query.find_all(exp.Column)}


def _fold_parts(parts: Sequence[exp.Expr]) -> tuple[str, ...]:
    return tuple(part.name.lower() for part in parts)


def _get_span(parts: Sequence[exp.Expr]) -> tuple[int, int]:
    if "start" not in parts[0].meta or "end" not in parts[-1].meta:
        raise NodeRejectedError(f"the table {'.'.join(_fold_parts(parts))} cannot be located in its SQL")
    return parts[0].meta["start"], parts[-1].meta["end"] + 1
