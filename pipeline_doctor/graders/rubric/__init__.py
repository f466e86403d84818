"""Grades scenario tasks against a weighted rubric."""
