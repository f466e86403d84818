import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from pipeline_doctor.engines.registry import ENGINES_BY_SUFFIX, SQL, UnknownEngineError, get_engine
from pipeline_doctor.engines.versions import get_library_versions


def test_an_unknown_engine_raises():
    with pytest.raises(UnknownEngineError, match="unknown engine 'spark'; choose from pandas, sql"):
        get_engine("spark")


def test_a_suffix_selects_an_engine_that_needs_no_extra():
    assert {suffix: engine.name for suffix, engine in ENGINES_BY_SUFFIX.items()} == {".py": "pandas", ".sql": "sql"}


def test_metadata_and_versions_load_no_data_library():
    script = """
import sys
from pipeline_doctor.engines import database, registry, table_references, versions
versions.get_library_versions()
registry.get_engine("pandas").dialect.build_preview("orders", 1)
print(sorted({"pandas", "numpy", "pyarrow"} & sys.modules.keys()))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"


def test_library_versions_are_those_that_run_stage_code():
    sqlite_version = get_engine(SQL).execute("SELECT sqlite_version()", {}, 1).frame.iloc[0, 0]
    assert get_library_versions() == {"pandas": pd.__version__, "numpy": np.__version__, "sqlite": sqlite_version}
