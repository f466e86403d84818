"""Selects the part of the data that only hidden batches use. The selection does not depend on any task or seed."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipeline_doctor.tasks.custom.join_keys import NO_KEY, hash_rows
from pipeline_doctor.tasks.custom.links import ForeignKey
from pipeline_doctor.tasks.custom.partitioning import SourcePartition
from pipeline_doctor.tasks.custom.source_data import SourceTables
from pipeline_doctor.tasks.custom.table_columns import decode_column


def select_holdout_groups(
    partition: SourcePartition, tables: SourceTables, foreign_keys: Iterable[ForeignKey], fraction: float
) -> np.ndarray:
    """Return a mask of about `fraction` of the groups. It depends on each group's key alone, so it survives appends.

    A group that another group of the same source refers to is never selected: the root of a hierarchy, such as a chain
    of managers, would remove all of its descendants from the shown data.
    """
    group_hashes = np.zeros(partition.group_count, np.uint64)
    # Sources that have the key come first in `groups`, and are written last.
    for name, groups in reversed(partition.groups.items()):
        columns = (
            partition.followers[name].columns[name] if name in partition.followers else partition.key_columns[name]
        )
        group_ids, first_rows = np.unique(groups, return_index=True)
        rows = tables[name].take(first_rows)
        keys = rows.select(columns) if columns else rows
        has_null_key = np.any([column.is_null().to_numpy() for column in keys.columns], axis=0)
        group_hashes[group_ids] = np.where(has_null_key, hash_rows(rows), hash_rows(keys))
    is_holdout = group_hashes < fraction * 2**64
    for key in foreign_keys:
        if key.child == key.parent and (row_groups := partition.groups.get(key.child)) is not None:
            group_by_code = np.full(key.distinct_count + 1, NO_KEY)
            group_by_code[key.parent_codes] = row_groups
            group_by_code[NO_KEY] = NO_KEY
            parent_groups = group_by_code[key.child_codes]
            is_holdout[parent_groups[(parent_groups != NO_KEY) & (parent_groups != row_groups)]] = False
    return is_holdout


def remove_holdout_categories(table: pa.Table, shown_rows: np.ndarray) -> pa.Table:
    """Remove the categories that only rows outside `shown_rows` use, since every slice carries the whole dictionary."""
    for position, field in enumerate(table.schema):
        if pa.types.is_dictionary(field.type) and len(table):
            column = table[position].combine_chunks()
            values = decode_column(table[position])
            is_unused = pc.invert(pc.is_in(column.dictionary, pc.unique(values)))
            is_shown = pc.is_in(column.dictionary, pc.unique(values.take(shown_rows)))
            dictionary = column.dictionary.filter(pc.or_(is_unused, is_shown))
            indices = pc.index_in(values, dictionary).combine_chunks().cast(field.type.index_type)
            encoded = pa.DictionaryArray.from_arrays(indices, dictionary, ordered=field.type.ordered)
            table = table.set_column(position, field, encoded)
    return table
