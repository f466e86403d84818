"""Builds repair tasks: a pipeline, its batches and faults, checked for fairness."""
