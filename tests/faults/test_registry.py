"""Registration of fault kinds."""

import pytest

from pipeline_doctor.engines.registry import UnknownEngineError
from pipeline_doctor.faults.registry import fault, get_fault_kinds


def test_duplicate_id_is_rejected():
    registered = get_fault_kinds()["fill_removed"]
    with pytest.raises(ValueError, match="id='fill_removed' is already registered"):
        fault("pandas", "nulls", id=registered.name)(lambda code: [])


def test_unknown_target_is_rejected():
    with pytest.raises(UnknownEngineError, match="'unknown_engine'"):
        fault("unknown_engine", "nulls", id="unregistered")
