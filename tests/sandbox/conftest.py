import pytest

from pipeline_doctor.sandbox.process import ResourceLimits
from pipeline_doctor.sandbox.runner import SandboxRunner


@pytest.fixture
def runner():
    with SandboxRunner(ResourceLimits(cpu_seconds=1.0)) as runner:
        yield runner
