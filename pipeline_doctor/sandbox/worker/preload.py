"""Imports and warms up libraries in the fork server, so that workers share their memory pages."""

import io
import os
import pkgutil
import random
import sys
import warnings
import zoneinfo
from contextlib import suppress
from functools import cache, partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import acero

from pipeline_doctor.engines import columns
from pipeline_doctor.engines.policy import ALLOWED_MODULES
from pipeline_doctor.engines.python_program import parse_program
from pipeline_doctor.engines.registry import ENGINES, PANDAS, SQL, STAGE_ENGINES, get_engine
from pipeline_doctor.sandbox.worker import contracts, describe, frame_transfer
from pipeline_doctor.sandbox.worker.clock_hooks import hook_numpy_clock
from pipeline_doctor.sandbox.worker.run_context import isolate_run
from pipeline_doctor.sandbox.worker.side_effects import STATELESS_MODULES, find_stateful_reference

LIBRARIES = ("pandas", "numpy", "pyarrow", "dateutil", "tzdata", "pytz", "tabulate", "wcwidth")
LAZY_MODULES = (
    "_ast_unparse",
    "_strptime",
    "numpy.rec",
    "numpy.ma",
    "tabulate",
    "pandas.io.formats.string",
    "pandas.io.formats.csvs",
)
LAZY_PACKAGES = ("encodings", "dateutil", "pandas.core", "pandas.io.formats", "pandas.tseries", "pandas._libs")
LAZY_NUMPY_MODULES = ("numpy.char", "numpy.strings", "numpy.polynomial", "numpy.fft", "numpy.typing")

_cached_zones: list[object] = []


def find_library_directories() -> list[Path]:
    specs = filter(None, map(find_spec, LIBRARIES))
    directories = [Path(location) for spec in specs for location in spec.submodule_search_locations or ()]
    return [*directories, Path("/usr/share/zoneinfo")]


def preload_libraries(*, include_lazy_resources: bool, with_extras: bool) -> None:
    """Load what workers need. Set `include_lazy_resources` if they cannot open files to load the rest on demand."""
    _disable_threads()
    hook_numpy_clock()
    pa.enable_signal_handlers(False)
    pd.set_option("display.max_columns", 60, "display.width", 200)
    # Unseeded generators draw from the seeded one.
    os.urandom = random.randbytes
    np.random.bit_generator.randbits = random.getrandbits  # type: ignore[attr-defined]
    with warnings.catch_warnings(action="ignore"):
        _import_modules([*LIBRARIES, *ALLOWED_MODULES, *sorted(STATELESS_MODULES), *LAZY_MODULES])
        for engine in ENGINES.values():
            if with_extras or not engine.extra:
                engine.load_executor()
        if include_lazy_resources:
            _load_lazy_resources()
        # The interpreter specializes hot bytecode in place. Doing that before the fork keeps those pages shared.
        for _ in range(8):
            _run_warm_up_workload()
            prefault_pages()


def prefault_pages() -> None:
    """Trigger, while a spare worker is idle, the copy-on-write page faults that its first request would cause."""
    table = frame_transfer.import_table(_serialize_sample())
    code = "result = df[df['n'] > np.int64(0)]"
    with isolate_run():
        find_stateful_reference(parse_program(code))
        get_engine(PANDAS).execute(code, {"sample": table}, 10)
        for engine in STAGE_ENGINES.values():
            if engine.language == "sql" and engine.executor_module in sys.modules:
                engine.execute("SELECT * FROM sample", {"sample": table}, 10)
    contracts.find_violations(table, {"columns": [], "not_null": ["key"], "unique": ["n"], "range": {}})


@cache
def _serialize_sample() -> pa.Buffer:
    return columns.serialize_frame(pd.DataFrame({"key": ["a", "b"], "n": [1, 2], "x": [0.5, None]}))


def _disable_threads() -> None:
    """A worker cannot start threads, so Arrow's grouping, which pandas uses for text, would block indefinitely."""
    pa.set_cpu_count(1)
    pd.set_option("compute.use_numexpr", False, "compute.use_bottleneck", False)
    group_by = acero._group_by
    acero._group_by = lambda table, aggregates, keys, use_threads=True: group_by(table, aggregates, keys, False)
    # Arrow's dataset scanner needs threads too. Without it, Parquet is read by the plain file reader.
    sys.modules["pyarrow.dataset"] = None  # type: ignore[assignment]
    pd.read_parquet = partial(_read_parquet, pd.read_parquet)


def _read_parquet(read: Any, path: Any, *arguments: Any, **options: Any) -> Any:
    """Open a `path` here, because Arrow would report a missing file as a missing dataset scanner."""
    source = io.BytesIO(Path(path).read_bytes()) if isinstance(path, str) else path
    single_threaded = {"use_threads": False}
    return read(
        source, *arguments, **options | single_threaded | {"pre_buffer": False, "to_pandas_kwargs": single_threaded}
    )


def _import_modules(names: list[str]) -> None:
    for name in names:
        with suppress(ImportError):  # Optional dependencies and other platforms' modules.
            import_module(name)


def _load_lazy_resources() -> None:
    _import_modules(list(LAZY_NUMPY_MODULES))
    for package in LAZY_PACKAGES:
        modules = pkgutil.walk_packages(import_module(package).__path__, f"{package}.", onerror=lambda _: None)
        _import_modules([module.name for module in modules])
    # pandas uses both implementations, and each caches a zone for as long as it is referenced.
    for zone in (zoneinfo.ZoneInfo, import_module("zoneinfo._zoneinfo").ZoneInfo):
        _cached_zones.extend(map(zone, zoneinfo.available_timezones()))


def _run_warm_up_workload() -> None:
    sample = pd.DataFrame({"key": [" a", "B", None, "a"], "n": [1, 2, 3, 4], "x": ["1,200.5", "2", None, "4"]})
    frame = columns.deserialize_frame(columns.serialize_frame(sample.assign(at="2024-03-01 10:00:00")))
    frame["key"] = frame["key"].str.strip().str.upper().fillna("none")
    frame["x"] = pd.to_numeric(frame["x"].str.replace(r"[,$]", "", regex=True), errors="coerce")
    frame["at"] = pd.to_datetime(frame["at"], utc=True).dt.tz_convert("Europe/London").dt.tz_localize(None)
    frame["day"] = frame["at"].dt.strftime("%Y-%m-%d")
    frame.loc[frame["key"].isin(["A"]) & (frame["n"] > 1), "x"] *= 2
    totals = frame.groupby("key", as_index=False).agg(total=("x", "sum"), rows=("n", "nunique"), last=("day", "max"))
    frame = frame.merge(totals, on="key", how="left").sort_values(["key", "n"]).drop_duplicates("n")
    frame = pd.concat([frame, frame.assign(n=frame.groupby("key")["n"].cumsum())], ignore_index=True)
    frame = frame.rename(columns={"rows": "count"}).dropna(subset=["x"]).query("n > 0")
    frame.pivot_table(index="key", columns="day", values="x").reset_index()
    table = columns.WorkerTable(frame)
    with isolate_run():
        get_engine(PANDAS).execute("result = df[df['n'] > 0]\nprint(result, df.describe())", {"sample": table}, 10)
    sums: Any = get_engine(SQL).execute("SELECT key, SUM(x) AS x, MAX(at) FROM data GROUP BY 1", {"sample": table}, 10)
    get_engine(SQL).execute("SELECT * FROM sums JOIN sample USING (key)", {"sums": sums, "sample": table}, 10)
    get_engine(PANDAS).execute("result = df", {"sums": sums}, 10)
    contracts.find_violations(table, {"columns": [], "not_null": ["x"], "unique": ["n"], "range": {"x": (0, None)}})
    describe.format_overview(describe.preview_overview(table, None))
    columns.pack_table(table)
