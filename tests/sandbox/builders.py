"""Builds one-stage pipelines on a small table, and runs scripts with system calls disabled."""

import subprocess
import sys

import numpy as np
import pandas as pd

from pipeline_doctor.baseline.installation_checks import POLICY_BYPASS_CODE
from pipeline_doctor.pipelines.model import Stage
from pipeline_doctor.sandbox.graph import create_source_node, create_stage_node

ORDERS = pd.DataFrame(
    {
        "id": np.arange(1, 7),
        "region": ["north", "South ", None, "north", "East", "East"],
        "amount": [10.5, 20.0, np.nan, 1200.25, -3.0, 7.0],
        "at": [f"2024-03-{day} 23:30:00" for day in (28, 29, 30, 31, 30, 29)],
    }
)
SOURCES = {"orders": create_source_node(ORDERS)}
KEEP_WORKER_CODE = POLICY_BYPASS_CODE + (
    "next(o for o in load('gc').get_objects() if type(o).__name__ == 'RequestHandler').stateful_reference = None\n"
)
"""Bypasses the policy and clears the dirty flag, so that the test observes a modified worker."""


def create_node(code, engine="pandas", inputs=SOURCES):
    return create_stage_node(Stage("stage", engine, tuple(inputs), code), dict(inputs))


def run_without_syscalls(syscalls, script):
    """Run `script` in a process in which `syscalls` fail with ENOSYS, as they do in its descendants."""
    prelude = (
        "import errno, pyseccomp as s\n"
        "rules = s.SyscallFilter(s.ALLOW)\n"
        f"for call, *first in {syscalls!r}:\n"
        "    rules.add_rule(s.ERRNO(errno.ENOSYS), call, *(s.Arg(0, s.EQ, value) for value in first))\n"
        "rules.load()\n"
    )
    return subprocess.run([sys.executable, "-c", prelude + script], capture_output=True, text=True, timeout=300)
