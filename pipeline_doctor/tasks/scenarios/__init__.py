"""Scenarios: incident, data quality, SQL and cleaning tasks, in which the agent corrects tables by appending stages."""
