"""Synthesises a pipeline, its documents, data and faults from one sampled plan."""
