import pytest

from tests.importers.dbt_builder import ProjectBuilder


@pytest.fixture
def project(tmp_path):
    return ProjectBuilder(tmp_path)
