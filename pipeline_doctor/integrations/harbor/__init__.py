"""Exports tasks in Harbor's task format. Harbor itself is not imported."""
