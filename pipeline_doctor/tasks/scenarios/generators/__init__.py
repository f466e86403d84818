"""Batch generators of scenarios. They derive the sources from the expected tables, so no repair defines the answer."""
