import os

import pytest
import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pipeline_doctor.env.actions.base import MAX_CODE_LENGTH
from pipeline_doctor.pipelines.loader import load_pipeline
from pipeline_doctor.pipelines.model import PipelineError
from pipeline_doctor.pipelines.validation import MAX_STAGE_BYTES


def build_stage_entry(stage_id, *inputs, code="a.py", **extra_keys):
    return {"id": stage_id, "inputs": list(inputs), "code": code, **extra_keys}


VALID_MANIFEST = {
    "name": "shop",
    "sources": {"orders": "orders.csv"},
    "stages": [build_stage_entry("a", "orders")],
    "outputs": ["a"],
}


@pytest.fixture
def directory(tmp_path):
    root = tmp_path / "shop"
    root.mkdir()
    for name, text in {"orders.csv": "x\n1\n", "a.py": "result = df\n", "a.sql": "SELECT * FROM data\n"}.items():
        (root / name).write_text(text)
    (tmp_path / "secret.py").write_text("result = df\n")
    return root


def load_manifest(directory, text=None, **changes):
    (directory / "pipeline.yaml").write_text(yaml.safe_dump(VALID_MANIFEST | changes) if text is None else text)
    return load_pipeline(directory)


def get_load_error(directory, text=None, **changes):
    with pytest.raises(PipelineError) as error_info:
        load_manifest(directory, text, **changes)
    assert str(error_info.value).startswith(str(directory / "pipeline.yaml"))
    return str(error_info.value)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"stages": [build_stage_entry("a", "b"), build_stage_entry("b", "a")]}, "cycle"),
        ({"stages": [build_stage_entry("a", "order")]}, "stages.a.inputs: unknown name 'order'"),
        ({"stages": [build_stage_entry("a", "orders", "orders")]}, "stages.a.inputs: 'orders' is listed twice"),
        ({"stages": [build_stage_entry("a", "orders", code="b.py")]}, "stages.a.code: there is no file 'b.py'"),
        ({"stages": [build_stage_entry("a", "orders", code="orders.csv")]}, "must end in .py or .sql"),
        (
            {"stages": [build_stage_entry("a", "orders", code="../secret.py")]},
            "stages.a.code: '../secret.py' is outside",
        ),
        (
            {"stages": [build_stage_entry("a", "orders", code="a\0.py")]},
            "stages.a.code: the path 'a\\x00.py' contains a null",
        ),
        ({"stages": [build_stage_entry("a", "orders", engine="x")]}, ".engine: unknown engine"),
        (
            {"stages": [build_stage_entry("a", "orders"), build_stage_entry("a", "orders")]},
            "stages.a has the same name",
        ),
        (
            {"stages": [build_stage_entry("a", "orders"), build_stage_entry("Orders", "a")]},
            "stages.Orders: sources.orders has the same name",
        ),
        ({"stages": [build_stage_entry("a", "orders"), build_stage_entry("sqlite_x", "a")]}, "SQLite reserves"),
        (
            {"stages": [build_stage_entry("class", "orders"), build_stage_entry("a", "class")]},
            "'class' is a keyword in a pandas stage",
        ),
        ({"stages": [build_stage_entry("my stage", "orders")]}, "'my stage' must start with a letter"),
        *(
            (
                {"stages": [build_stage_entry(name, "orders"), build_stage_entry("a", name)]},
                f"stages.{name}: in stage code this name means",
            )
            for name in ("df", "pd", "np", "result", "data", "Data")
        ),
        ({"sources": {"orders": "missing.csv"}}, "sources.orders: there is no file 'missing.csv'"),
        ({"sources": {"orders": "../secret.py"}}, "sources.orders: '../secret.py' is outside"),
        ({"outputs": ["orders"]}, "outputs: unknown name 'orders'"),
        ({"outputs": "a"}, "outputs: it must be a list of stage ids"),
        (
            {"stages": [build_stage_entry("a", "orders", code="SELECT " + "x, " * 200)]},
            "stages.a.code: there is no file",
        ),
        ({"sources": {"orders": None}}, "sources.orders: it must be a path"),
        ({"sources": {"orders": {"path": "orders.csv", "separator": "tab"}}}, r'write a tab as "\t"'),
        ({"ouputs": ["a"]}, "ouputs: unknown key"),
        ({"version": 2, "novelty": 1}, "version: format 2 is newer"),
        ({"split_by": {"other": "x"}}, "split_by: unknown name 'other'"),
        ({"batches": [{"other": "orders.csv"}]}, "batches.0: unknown name 'other'"),
        ({"batches": [{"orders": "missing.csv"}]}, "batches.0.orders: there is no file 'missing.csv'"),
        ({"\x1b[2J": 1}, r"\x1b[2J: unknown key"),
    ],
)
def test_error_names_the_file_and_the_entry(directory, changes, message):
    assert message in get_load_error(directory, **changes)


ALIAS_BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(40))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "must be a mapping"),
        ("name: a\nsources:\n  x: a.csv\n  x: b.csv\n", "line 4: the key 'x' is given twice"),
        ("name: [", "line"),
        (ALIAS_BOMB, "aliases expanded"),
        (f"a: &a {'x' * 500_000}\nb: [{'*a, ' * 1000}]", "aliases expanded"),
        ("a: &a [*a]", "the alias *a"),
        ("[" * 500 + "]" * 500, "nests deeper"),
        ("#" * (2 << 20), "over the limit"),
        ("name: !!python/name:os.getcwd ''", "constructor"),
        *(
            (f"name: !!{value}", "does not fit its `!!` tag")
            for value in ("map [a]", "bool x", "timestamp x", "int ''")
        ),
    ],
    ids=lambda value: value[:20],
)
def test_invalid_or_oversized_yaml_is_rejected(directory, text, message):
    assert message in get_load_error(directory, text)


def test_anchors_and_merge_keys_are_supported(directory):
    text = "name: a\nsources: {x: &s {path: orders.csv}, y: {<<: *s, separator: ';'}}\n"
    pipeline = load_manifest(directory, text + "stages: [{id: a, inputs: [x], code: a.py}]\noutputs: [a]\n")
    assert (pipeline.sources["y"].path, pipeline.sources["y"].separator) == ("orders.csv", ";")


def test_symlinks_must_resolve_to_files_inside_the_directory(directory):
    (directory / "out.py").symlink_to(directory.parent / "secret.py")
    (directory / "loop.py").symlink_to("loop.py")
    (directory / "in.py").symlink_to("a.py")
    os.mkfifo(directory / "pipe.py")
    assert "is outside" in get_load_error(directory, stages=[build_stage_entry("a", "orders", code="out.py")])
    for name in ("loop.py", "pipe.py"):
        assert f"no file {name!r}" in get_load_error(directory, stages=[build_stage_entry("a", "orders", code=name)])
    assert (
        load_manifest(directory, stages=[build_stage_entry("a", "orders", code="in.py")]).stages[0].code
        == "result = df\n"
    )
    (directory / "pipeline.yaml").rename(directory.parent / "other.yaml")
    (directory / "pipeline.yaml").symlink_to(directory.parent / "other.yaml")
    assert "is outside" in get_load_error(directory)


def test_missing_manifest_error_suggests_init(tmp_path):
    with pytest.raises(PipelineError, match="pipeline-doctor init"):
        load_pipeline(tmp_path)


def test_stage_files_must_be_utf8_and_within_the_size_limit(directory):
    (directory / "a.py").write_bytes(b"\xef\xbb\xbfx = 1\r\nresult = df\r\n")
    assert load_manifest(directory).stages[0].code == "x = 1\nresult = df\n"
    (directory / "a.py").write_bytes(b"# caf\xe9\n")
    assert "stages.a.code: 'a.py' must be saved as UTF-8" in get_load_error(directory)
    (directory / "a.py").write_text("#" * MAX_CODE_LENGTH)
    assert f"limit of {MAX_STAGE_BYTES:,} bytes" in get_load_error(directory)


def test_a_keyword_may_name_a_table_that_only_sql_reads(directory):
    pipeline = load_manifest(
        directory, stages=[build_stage_entry("a", "class", code="a.sql"), build_stage_entry("class", "orders")]
    )
    assert [entry.id for entry in pipeline.stages] == ["class", "a"]


def test_rules_restrict_faults_only_where_there_are_markers(directory):
    rules = {"paid": "Only paid orders count."}
    assert load_manifest(directory, rules=rules).stages[0].rule_by_line is None
    (directory / "a.py").write_text("x = 1\n# rule: paid\nresult = df\n")
    assert load_manifest(directory, rules=rules).stages[0].rule_by_line == {2: "paid"}
    assert "rule marker: unknown name 'paid'" in get_load_error(directory, rules={"other": "Text."})


@pytest.mark.parametrize("character", ["\f", "\x85", "\u2028"])
def test_only_a_line_feed_ends_a_marked_line(directory, character):
    code = f"x = '{character}'\n# rule: paid\ny = 1\n# unwritten\nresult = df\n"
    (directory / "a.py").write_text(code, encoding="utf-8")
    assert load_manifest(directory, rules={"paid": "Only paid orders count."}).stages[0].rule_by_line == {2: "paid"}


def test_batch_inherits_unset_options_from_sources(directory):
    (directory / "later.csv").write_text("x\n2\n")
    sources = {"orders": {"path": "orders.csv", "separator": ";"}, "rates": "orders.csv"}
    (batch,) = load_manifest(directory, sources=sources, batches=[{"orders": "later.csv"}]).batches
    assert (batch["orders"].path, batch["orders"].separator, batch["rates"].path) == ("later.csv", ";", "orders.csv")


WORDS = st.sampled_from(["a", "a.py", "orders", "orders.csv", "id", "inputs", "code", "path", "", ".", "x" * 300])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | WORDS,
    lambda children: st.lists(children, max_size=3) | st.dictionaries(WORDS, children, max_size=3),
    max_leaves=6,
)


@settings(derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from([*VALID_MANIFEST, "version", "split_by", "batches", "rules", "parameters"]), VALUES)
def test_any_manifest_loads_or_raises_an_error_naming_the_file(directory, key, value):
    try:
        assert load_manifest(directory, **{key: value}).stages
    except PipelineError as error:
        assert "pipeline.yaml" in str(error)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("parameters: {country: [DE, NO]}", "parameters.country.1: it must be text; put the value in quotes"),
        ("parameters: {day: [2024-01-31]}", "parameters.day.0: it must be text; put the value in quotes"),
        (
            "batches: [{orders: {null_values: [NULL]}}]",
            "batches.0.orders.null_values.0: it must be text; put the value in quotes",
        ),
        ("split_by: 5", "split_by: it must be a list, as in [a, b]"),
    ],
)
def test_wrong_value_type_gives_one_message(directory, line, message):
    assert (
        get_load_error(directory, yaml.safe_dump(VALID_MANIFEST) + line) == f"{directory / 'pipeline.yaml'}: {message}"
    )


def test_octal_and_sexagesimal_parameters_stay_strings(directory):
    pipeline = load_manifest(
        directory, yaml.safe_dump(VALID_MANIFEST) + "parameters: {value: [01234, 12:30, 0, 10, 0.5]}"
    )
    assert list(map(repr, pipeline.parameters["value"])) == ["'01234'", "'12:30'", "0", "10", "0.5"]
