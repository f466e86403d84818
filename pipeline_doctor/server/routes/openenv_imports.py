"""The server's imports from the `openenv` package, without its optional Gradio playground.

The playground accounts for most of the import's time and memory, in every server process.
"""

import sys
from importlib import import_module

_PLAYGROUND_MODULE = "openenv.core.env_server.web_interface"

if "openenv.core" not in sys.modules:
    sys.modules[_PLAYGROUND_MODULE] = None  # type: ignore[assignment]
    try:
        import_module("openenv.core")
    finally:
        del sys.modules[_PLAYGROUND_MODULE]

from openenv.core.env_server import types as openenv_types  # noqa: E402

from pipeline_doctor import client  # noqa: E402

__all__ = ["client", "openenv_types"]
