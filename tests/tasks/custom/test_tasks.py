import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest

from benchmarks.bare import run_bare
from pipeline_doctor import Environment, solution
from pipeline_doctor.baseline.scripted_agents import run_scripted_agent
from pipeline_doctor.engines.columns import deserialize_frame, deserialize_table, serialize_frame
from pipeline_doctor.errors import NoSuchTask
from pipeline_doctor.faults.registry import get_fault_kinds
from pipeline_doctor.faults.sites import Fault
from pipeline_doctor.graders.comparison import are_tables_equal
from pipeline_doctor.pipelines.model import PipelineError
from pipeline_doctor.pipelines.readers import LIMITS
from pipeline_doctor.tasks.cache import TaskLoader
from pipeline_doctor.tasks.custom import load_custom_provider, load_custom_providers
from pipeline_doctor.tasks.evidence.model import RuleEvidence
from pipeline_doctor.tasks.repair.validator import FaultValidator
from tests.tasks.custom.pipeline_directories import (
    CLEAN_CODE,
    TOTALS_CODE,
    generate_orders,
    write_pipeline,
    write_style_pipeline,
)

FLIGHTS_DIRECTORY = Path(__file__).parents[3] / "examples" / "flights"


@pytest.fixture(scope="module")
def shop_directory(tmp_path_factory):
    return write_pipeline(tmp_path_factory.mktemp("shop"))


@pytest.mark.parametrize("task_id", ["shop-easy-0", "shop-easy-1", "shop-medium-0", "shop-medium-1"])
def test_two_stages_and_300_rows_give_tasks_that_only_a_repair_solves(shop_directory, task_id):
    with Environment(pipelines=[shop_directory]) as env:
        assert "`totals`" in env.reset(task_id).ticket
        *_, (_, reward, done, _) = map(env.step, solution(task_id, pipelines=[shop_directory]))
        assert (reward, done) == (1.0, True)
        assert run_scripted_agent(env, "nothing", task_id).score == 0
        assert not run_scripted_agent(env, "hard_coded", task_id).solved


def test_three_stages_give_hard_tasks_without_a_drift_target(tmp_path):
    stages = {
        "paid.sql": "SELECT * FROM data WHERE lower(status) <> 'void'",
        "taxed.sql": "SELECT region, amount * 1.2 AS amount FROM data WHERE amount < 80",
        "totals.sql": TOTALS_CODE,
    }
    with Environment([write_pipeline(tmp_path, stages)]) as env:
        assert run_scripted_agent(env, "reference", "shop-hard-0").solved
        assert len(env.task.faults) == 3
        with pytest.raises(NoSuchTask, match="4 faults need a stage each"):
            env.reset("shop-expert-0")


def test_the_reference_run_is_other_data_that_the_faulty_code_contradicts(tmp_path):
    directory = write_style_pipeline("ctes", tmp_path)
    healthy = load_custom_provider(directory).pipeline
    with Environment([directory]) as env:
        for index in range(4):
            observation = env.reset(f"lending-medium-{index}")
            reference_tables = {
                name.removeprefix("last_good_"): node
                for name, node in env.task.visible_tables.items()
                if name.startswith("last_good_")
            }
            assert set(reference_tables) == {*healthy.sources, *healthy.outputs}
            assert "specifies its behaviour" in observation.documents["Reference run"]
            sources = {name: deserialize_frame(reference_tables[name].data) for name in healthy.sources}
            assert set(sources["loans"]["loan_id"]).isdisjoint(
                deserialize_frame(env.task.visible_tables["loans"].data)["loan_id"]
            )

            def reproduces_reference(stages, sources=sources, reference_tables=reference_tables):
                try:
                    tables = run_bare(stages, sources)
                except OSError:  # pandas raises a subclass of OSError for a query that fails.
                    return False
                actual_tables = {name: deserialize_table(serialize_frame(tables[name])) for name in healthy.outputs}
                return all(
                    are_tables_equal(table, deserialize_table(reference_tables[name].data))
                    for name, table in actual_tables.items()
                )

            assert reproduces_reference(healthy.stages)
            faulty = [stage for stage in env.task.stages if stage.code != healthy.get_stage(stage.id).code]
            assert len(faulty) == 2
            for stage in faulty:
                assert not reproduces_reference([stage if other.id == stage.id else other for other in healthy.stages])
        for action in (
            {"action_type": "inspect_data", "stage_id": "last_good_by_branch"},
            {"action_type": "query", "engine": "sql", "code": "SELECT name FROM last_good_by_branch"},
        ):
            assert "Central" in env.step(action)[0].last_action_result


def test_fault_is_invalid_unless_it_changes_the_reference_run(tmp_path):
    table = generate_orders().assign(amount=lambda rows: rows["amount"].mask(rows.index % 45 == 0, 20))
    provider = load_custom_provider(write_pipeline(tmp_path, {"totals.sql": TOTALS_CODE}, {"orders": table}))
    fault = Fault(get_fault_kinds()["sql_boundary_flipped"], "totals", TOTALS_CODE.replace(">=", ">"), TOTALS_CODE, "")
    verdicts = set()
    for random in map(Random, range(12)):
        sample = provider.sample_pipeline(random)
        with (
            FaultValidator(replace(sample, evidence=RuleEvidence()), random) as rule_validator,
            FaultValidator(sample, random) as reference_validator,
        ):
            if rule_validator.is_valid_fault(fault):
                has_boundary_row = 20 in deserialize_frame(sample.evidence.sources["orders"].data)["amount"].to_numpy()
                verdicts.add((has_boundary_row, reference_validator.is_valid_fault(fault)))
    assert verdicts == {(True, True), (False, False)}


def test_validator_reuses_the_health_check_of_the_provider(shop_directory, monkeypatch):
    sample = load_custom_provider(shop_directory).sample_pipeline(Random(0))
    with FaultValidator(sample, Random(0)) as validator:
        monkeypatch.setattr(validator.runner, "get_result", lambda node: pytest.fail(f"{node} was run again"))
        validator.check_healthy_pipeline()
        assert validator.get_expected_table(0, "totals") is sample.healthy_tables[0]["totals"]


def test_fault_must_change_a_table_that_differs_from_the_reference_run(tmp_path):
    stages = {"clean.py": CLEAN_CODE, "big.sql": (["rates"], "SELECT * FROM data WHERE amount >= 40")}
    tables = {"orders": generate_orders(), "rates": generate_orders(20, 1)[["amount"]]}
    tasks = TaskLoader([write_pipeline(tmp_path, stages, tables, outputs=["clean", "big"])])
    assert {tasks.get_task(f"shop-easy-{index}").faults[0].stage_id for index in range(5)} == {"clean"}
    with pytest.raises(NoSuchTask):
        tasks.get_task("shop-medium-0")


def test_contracts_are_inferred_unless_written_and_hold_once_repaired(shop_directory, tmp_path):
    contract = load_custom_provider(shop_directory).sample_pipeline(Random(0)).pipeline.get_stage("totals").contract
    assert (contract.unique, contract.not_null) == (["region"], ["region", "orders", "total"])
    assert contract.range["total"] == (0, None)
    with Environment([shop_directory]) as env:
        assert "FAILING" in env.reset("shop-easy-0").stage_statuses.values()
        assert set(env.step(env.task.reference_actions[0])[0].stage_statuses.values()) == {"PASSING"}
    written = [{"id": "clean", "inputs": ["orders"], "code": "clean.py", "contract": {"unique": ["region"]}}]
    manifest = write_pipeline(tmp_path) / "pipeline.yaml"
    manifest.write_text(f"name: shop\nsources: {{orders: orders.csv}}\nstages: {written}\noutputs: [clean]\n")
    assert "stage clean breaks its contract" in load_custom_provider(tmp_path).rejection_reason


def test_marked_rules_replace_the_reference_run_and_unmarked_rules_supplement_it(tmp_path):
    rules = {"paid": "Void orders, in any letter case, do not count."}
    unmarked = TaskLoader([write_pipeline(tmp_path / "plain", rules=rules)]).get_task("shop-medium-0")
    assert {"Business rules", "Reference run"} <= set(unmarked.documents)
    directory = write_pipeline(
        tmp_path / "marked", {"clean.py": f"# rule: paid\n{CLEAN_CODE}", "totals.sql": TOTALS_CODE}, rules=rules
    )
    marked = TaskLoader([directory]).get_task("shop-easy-0")
    assert (list(marked.visible_tables), marked.faults[0].stage_id) == (["orders"], "clean")
    assert "Reference run" not in marked.documents


def test_unused_tables_are_pruned_and_no_user_module_is_imported(tmp_path):
    stages = {"draft.py": "1 / 0", "clean.py": (["orders"], CLEAN_CODE), "totals.sql": TOTALS_CODE}
    directory = write_pipeline(tmp_path, stages, {"orders": generate_orders(), "spare": generate_orders()})
    (directory / "generate.py").write_text(f"open({str(tmp_path / 'imported')!r}, 'w')")
    before = {file: file.read_bytes() for file in directory.iterdir()}
    task = TaskLoader([directory]).get_task("shop-easy-0")
    assert [stage.id for stage in task.stages] == ["clean", "totals"]
    assert "spare" not in task.visible_tables
    assert {file: file.read_bytes() for file in directory.iterdir()} == before


def test_identical_directories_share_tasks_until_a_file_changes(shop_directory, tmp_path):
    copy = shutil.copytree(shop_directory, tmp_path / "copy")
    assert TaskLoader([copy]).get_task("shop-easy-0") is TaskLoader([shop_directory]).get_task("shop-easy-0")
    fingerprints = {load_custom_provider(copy).fingerprint}
    for file, old, new in [("orders.csv", "north", "North"), ("totals.sql", "20", "30")]:
        (copy / file).write_text((copy / file).read_text().replace(old, new))
        fingerprints.add(load_custom_provider(copy).fingerprint)
    assert len(fingerprints) == 3
    assert TaskLoader([copy]).get_task("shop-easy-0") is not TaskLoader([shop_directory]).get_task("shop-easy-0")
    assert list(load_custom_providers([shop_directory, shop_directory])) == ["shop"]
    with pytest.raises(PipelineError, match="also named 'shop'"):
        load_custom_providers([shop_directory, copy])


def test_another_process_builds_the_same_task(shop_directory):
    script = (
        f"from pipeline_doctor import Environment; print(Environment([{str(shop_directory)!r}]).reset('shop-medium-0'))"
    )
    stdout = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    with Environment([shop_directory]) as env:
        assert stdout == f"{env.reset('shop-medium-0')}\n"


def test_a_pipeline_cannot_be_named_like_a_split(tmp_path):
    with pytest.raises(PipelineError, match="built-in split"):
        Environment([write_pipeline(tmp_path, name="test")])


def test_name_may_contain_hyphens(tmp_path):
    assert TaskLoader([write_pipeline(tmp_path, name="my-easy-1")]).get_task("my-easy-1-easy-2").pipeline == "my-easy-1"


def test_oversized_source_is_rejected_without_being_read(tmp_path):
    with (write_pipeline(tmp_path) / "orders.csv").open("r+b") as file:
        file.truncate(100 * LIMITS["bytes"])
    with pytest.raises(PipelineError, match=r"sources\.orders: .*limit"):
        Environment([tmp_path])


def test_the_flights_example_gives_tasks_on_small_slices(tmp_path):
    directory = shutil.copytree(FLIGHTS_DIRECTORY, tmp_path / "flights", ignore=shutil.ignore_patterns("data"))
    subprocess.run([sys.executable, directory / "prepare.py"], check=True)
    with Environment([directory]) as env:
        for difficulty in ("easy", "expert"):
            assert run_scripted_agent(env, "reference", f"flights-{difficulty}-0").solved
            assert all(table.row_count < 8_000 for table in env.task.visible_tables.values())
