"""Builds a task from an id and a seed."""
