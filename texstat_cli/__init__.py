"""Is this micrograph statistically uniform, and large enough to measure?

The public names are imported on first use, so that the command line starts without NumPy.
"""

import importlib
from typing import TYPE_CHECKING

__version__ = "0.3.0"

# Each public name, and its module.
_HOMES = {
    "TexstatError": "errors",
    "Texture": "settings.textures",
    "assess": "api.assess",
    "compare": "api.compare",
    "correct": "api.correct",
    "curve": "api.curve",
    "load_field": "api.documents",
    "load_reference": "api.documents",
    "make_reference": "api.scan",
    "pool": "api.assess",
    "read": "api.read",
    "save_field": "api.documents",
    "save_reference": "api.documents",
    "scan": "api.scan",
    "shared_field": "api.correct",
    "synth": "api.synth",
}

if TYPE_CHECKING:
    from texstat_cli.api.assess import assess as assess
    from texstat_cli.api.assess import pool as pool
    from texstat_cli.api.compare import compare as compare
    from texstat_cli.api.correct import correct as correct
    from texstat_cli.api.correct import shared_field as shared_field
    from texstat_cli.api.curve import curve as curve
    from texstat_cli.api.documents import load_field as load_field
    from texstat_cli.api.documents import load_reference as load_reference
    from texstat_cli.api.documents import save_field as save_field
    from texstat_cli.api.documents import save_reference as save_reference
    from texstat_cli.api.read import read as read
    from texstat_cli.api.scan import make_reference as make_reference
    from texstat_cli.api.scan import scan as scan
    from texstat_cli.api.synth import synth as synth
    from texstat_cli.errors import TexstatError as TexstatError
    from texstat_cli.settings.textures import Texture as Texture
else:
    __all__ = list(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
