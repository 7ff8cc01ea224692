"""What lets a result show itself in a notebook, as the command would."""

import importlib
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from texstat_cli.results import PIXELS

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Source(NamedTuple):
    """A result's file, if it had one; its field; and what else its figure needs."""

    path: str | None
    field: Any
    extra: Any = None
    has_pixels: bool = True


@dataclass(frozen=True, kw_only=True)
class Shown:
    """A result that prints, tabulates and plots itself. A pickle leaves out its pixels."""

    source: Source | None = field(default=None, repr=False, compare=False, metadata=PIXELS)

    def plot(self) -> Figure:
        """Draw the figure that `--plot` writes."""
        figure: Figure = _notebook().figure_of(self)
        return figure

    def to_rows(self) -> list[dict[str, Any]]:
        """Give the CSV's rows: one for each phase, region or block side."""
        return list(_notebook().rows_of(self))

    def to_row(self) -> dict[str, Any]:
        """Give the first of the CSV's rows, which is the only one of a grey image or a `phase`."""
        return self.to_rows()[0]

    def __str__(self) -> str:
        return str(_notebook().text_of(self))

    def _repr_html_(self) -> str:
        return str(_notebook().html_of(self))

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"source": self.source and _notebook().without_pixels(self.source)}


def _notebook() -> Any:
    """The views import the results, so they are fetched only when one is shown."""
    return importlib.import_module("texstat_cli.report.notebook")
