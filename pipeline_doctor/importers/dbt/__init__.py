"""Imports a compiled dbt project. Neither dbt nor Jinja is loaded, and models run only in the sandbox."""
