"""The tasks that the dbt example admits, and how `import dbt` and `check` scale with the number of models.

Run with `python -m benchmarks.dbt_project`. A project is several copies of 10 models of the example,
all on the same seeds, so that only the number of models varies.
"""

import json
import re
import tempfile
from pathlib import Path

from benchmarks.own_pipeline import measure_check_command
from benchmarks.timing import get_cpu_seconds, print_table
from pipeline_doctor.importers.dbt.project import import_dbt_project
from pipeline_doctor.tasks.custom.fault_coverage import analyze_fault_coverage

EXAMPLE_DIRECTORY = Path(__file__).resolve().parents[1] / "examples" / "dbt"
COPIED_MODELS = (
    "stg_trips",
    "stg_riders",
    "stg_stations",
    "stg_payments",
    "stg_refunds",
    "int_billable_trips",
    "int_refund_totals",
    "int_net_payments",
    "int_station_movements",
    "rpt_station_balance",
)
MAX_CHECK_RATIO = 12


def write_scaled_manifest(path: Path, copy_count: int) -> None:
    manifest = json.loads((EXAMPLE_DIRECTORY / "compiled" / "manifest.json").read_text())
    nodes = manifest["nodes"]
    models = json.dumps({node_id: node for node_id, node in nodes.items() if node["name"] in COPIED_MODELS})
    manifest["nodes"] = {node_id: node for node_id, node in nodes.items() if node["resource_type"] == "seed"}
    for index in range(copy_count):
        manifest["nodes"] |= json.loads(re.sub("|".join(COPIED_MODELS), rf"\g<0>_{index}", models))
    path.write_text(json.dumps(manifest))


def measure_project(root: Path, copy_count: int) -> tuple[int, float, float]:
    """Return the number of models, and the CPU seconds of the import and of `check`."""
    manifest_path = root / f"manifest_{copy_count}.json"
    directory = root / f"pipeline_{copy_count}"
    write_scaled_manifest(manifest_path, copy_count)
    start_seconds = get_cpu_seconds()
    report = import_dbt_project(manifest_path, directory, project_directory=EXAMPLE_DIRECTORY)
    import_seconds = get_cpu_seconds() - start_seconds
    cost = measure_check_command(directory)
    if cost.exit_code or any(result.status != "unchecked" for result in report.models.values()):
        raise SystemExit(f"check exited with {cost.exit_code}; the models are {report.models}")
    return len(report.models), import_seconds, cost.cpu_seconds


def report_example_tiers(directory: Path) -> None:
    import_dbt_project(EXAMPLE_DIRECTORY / "compiled" / "manifest.json", directory)
    report = analyze_fault_coverage(directory)
    rows = [(tier.difficulty, tier.tasks, tier.reason) for tier in report.tiers]
    print_table(f"The example admits {len(report.kinds)} kinds of fault", ["tier", "fault sets", "reason"], rows)
    if not all(tier.tasks for tier in report.tiers):
        raise SystemExit(1)


def main() -> None:
    with tempfile.TemporaryDirectory() as root:
        small, large = (measure_project(Path(root), copy_count) for copy_count in (1, 10))
        report_example_tiers(Path(root) / "example")
    print_table("dbt projects, in CPU seconds", ["models", "import", "check"], [small, large])
    ratio = large[-1] / small[-1]
    print(f"check costs {ratio:.1f}x as much on {large[0]} models as on {small[0]}; the limit is {MAX_CHECK_RATIO}x")
    if ratio > MAX_CHECK_RATIO:
        raise SystemExit(1)


if __name__ == "__main__":
    main()
