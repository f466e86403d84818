"""Versions of the libraries that determine what stage code computes."""

from importlib.metadata import version

import apsw


def get_library_versions() -> dict[str, str]:
    """Return the versions of pandas, numpy and the SQLite that runs SQL stages, without importing pandas."""
    return {"pandas": version("pandas"), "numpy": version("numpy"), "sqlite": apsw.sqlite_lib_version()}
