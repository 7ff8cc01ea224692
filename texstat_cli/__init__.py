"""Is this micrograph statistically uniform, and large enough to measure?

The names below are imported on first use, so that the command line starts without NumPy.
"""

import importlib
from typing import TYPE_CHECKING

__version__ = "0.1.0"

if TYPE_CHECKING:
    from texstat_cli.api import (
        assess,
        correct,
        curve,
        make_reference,
        pool,
        read,
        scan,
        shared_field,
        synth,
    )
    from texstat_cli.errors import TexstatError
    from texstat_cli.io.documents import load_field, load_reference, save_field, save_reference
    from texstat_cli.models import Texture

__all__ = [
    "TexstatError",
    "Texture",
    "assess",
    "correct",
    "curve",
    "load_field",
    "load_reference",
    "make_reference",
    "pool",
    "read",
    "save_field",
    "save_reference",
    "scan",
    "shared_field",
    "synth",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name in __all__:
            for home in ("errors", "models", "api", "io.documents"):
                if hasattr(module := importlib.import_module(f"texstat_cli.{home}"), name):
                    return getattr(module, name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
