"""Cocredo: an exact checker for claims about pooled and imprecise beliefs.

The names of `verifier.api` are the Python library; see `docs/python.md`. They are loaded on first use, which keeps the
command and the pytest plugin quick to start.
"""

from importlib.util import find_spec
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from verifier.api import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        if name == "__all__" or (name.isidentifier() and name[0] != "_" and not find_spec(f"verifier.{name}")):
            from verifier.core.imports import not_from_working_folder

            with not_from_working_folder():
                from verifier import api
            if name in ("__all__", *api.__all__):
                return getattr(api, name)
        raise AttributeError(f"module 'verifier' has no attribute '{name}'")

    def __dir__() -> list[str]:
        return list(__getattr__("__all__"))
