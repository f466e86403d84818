"""Constraints on the domain files that the `Domain` schema does not enforce."""

import keyword
from collections import Counter
from pathlib import Path

import apsw
import pytest

import pipeline_doctor
from pipeline_doctor.tasks.synthesis.domains import load_domains

RESERVED_NAMES = {
    *(name.lower() for name in apsw.keywords),
    *keyword.kwlist,
    *keyword.softkwlist,
    *("status", "df", "data", "result", "pd", "np"),
}


@pytest.fixture(params=sorted(load_domains()))
def domain(request):
    return load_domains()[request.param]


def get_dimensions(domain):
    return [domain.account, domain.item, domain.site]


def list_table_names(domain):
    entities = [*get_dimensions(domain), domain.device, *domain.events]
    return [entity.table for entity in entities] + [event.control_table for event in domain.events]


def list_joined_columns(domain, event):
    """Return the column names of `event` joined to every dimension, with each join key listed once."""
    columns = [f"{domain.device.name}_id", f"{event.name}_id", event.timestamp, *event.categories, *event.flags]
    for dimension in get_dimensions(domain):
        columns += [f"{dimension.name}_id", dimension.since, *dimension.categories]
    columns += [field.name for field in (event.completion, event.amount, event.quantity) if field]
    if measurement := event.measurement:
        columns += [f"{measurement.name}_{unit}" for unit in (measurement.unit, measurement.small_unit)]
    return columns


def find_duplicates(values):
    return [value for value, count in Counter(values).items() if count > 1]


def test_split_counts():
    split_counts = Counter(domain.split for domain in load_domains().values())
    assert split_counts == {"train": 36, "validation": 12, "test": 12}


def test_domain_names_differ_from_library_pipeline_names():
    library_directory = Path(pipeline_doctor.__file__).parent / "pipelines" / "library"
    assert not {path.name for path in library_directory.iterdir()} & set(load_domains())


def test_most_events_have_an_amount_and_a_completion():
    events = [event for domain in load_domains().values() for event in domain.events]
    assert 0.75 <= sum(event.amount is not None for event in events) / len(events) <= 0.9
    assert 0.6 <= sum(event.completion is not None for event in events) / len(events) <= 0.8


def test_identifiers_are_unique_and_not_reserved(domain):
    assert find_duplicates(list_table_names(domain)) == []
    assert find_duplicates(event.name for event in domain.events) == []
    assert not RESERVED_NAMES.intersection(list_table_names(domain))
    for event in domain.events:
        columns = list_joined_columns(domain, event)
        assert find_duplicates(columns) == [], event.name
        assert not RESERVED_NAMES.intersection(columns), event.name


def test_entities_have_two_categories_with_unique_values(domain):
    for entity in [*get_dimensions(domain), *domain.events]:
        assert len(entity.categories) == 2, entity.name
        for column, values in entity.categories.items():
            assert find_duplicates(values) == [], column


def test_events_have_two_numeric_columns_and_unique_statuses(domain):
    for event in domain.events:
        assert sum(field is not None for field in (event.amount, event.quantity, event.measurement)) >= 2, event.name
        assert find_duplicates([*event.valid_statuses, event.pending_status, *event.invalid_statuses]) == [], event.name
