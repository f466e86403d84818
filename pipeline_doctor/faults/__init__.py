"""Fault injection: rewrites of stage code and drift in source data."""
