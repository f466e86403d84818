"""Creates pipeline directories from dbt projects and from Git history."""
