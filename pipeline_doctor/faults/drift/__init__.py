"""Drift in source data, one module per fault family.

The families use `feed` and `columns` (source profiles), `scopes` (affected rows), `targets` (changes to one column),
`extra_rows` (added rows) and `notices` (upstream announcements).
"""
