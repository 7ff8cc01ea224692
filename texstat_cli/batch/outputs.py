"""What one picture's analysis writes, besides its result."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from texstat_cli.batch.journal import Journal
from texstat_cli.engine.rows import Pixels
from texstat_cli.io.discover import Input
from texstat_cli.io.write import atomic, write_npy, write_text, write_tiff
from texstat_cli.settings.reading import ReadSettings

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, kw_only=True)
class Wanted:
    """Which outputs a run wants.

    Attributes
    ----------
    out
        The folder for files, or None for no files.
    plot
        The file type of figures, or None for no figures.
    thumbnails
        Whether an HTML report needs small pictures.
    base
        Where relative paths start. A cluster's workers have another working folder.
    """

    out: str | None = None
    plot: str | None = None
    thumbnails: bool = False
    base: Path = Path()


@dataclass(kw_only=True)
class Outputs:
    """One picture's outputs, gathered as a task makes them.

    Attributes
    ----------
    item, read
        The input that the picture came from, and how it was read.
    name, stem
        The picture's name for people, and the start of its files' names.
    written
        The paths of those files, by kind.
    pictures, digest
        As in `Outcome`.
    """

    item: Input
    name: str
    stem: str
    wanted: Wanted
    read: ReadSettings = field(default_factory=ReadSettings)
    journal: Journal | None = None
    written: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    pictures: dict[str, str] = field(default_factory=dict)
    digest: dict[str, Any] | None = None

    def write(self, kind: str, suffix: str, writer: Callable[[Path], None]) -> None:
        """Have `writer` make a file, if files are wanted. `kind` is its key in the JSON."""
        if self.wanted.out is None:
            return
        path = Path(self.wanted.out, self.stem + suffix)
        writer(self.wanted.base / path)
        self.written[kind] = str(path)
        if self.journal:
            self.journal.note_output(self.wanted.base / path)

    def write_map(self, kind: str, pixels: Pixels, pixel_size: tuple[float, ...] | None) -> None:
        """Write a TIFF that is named for its kind, or a .npy file for a series."""
        suffix = "." + kind.replace("_", "-")
        if len(pixels.shape) == 1:
            self.write(kind, f"{suffix}.npy", lambda path: write_npy(path, pixels))
        else:
            self.write(kind, f"{suffix}.tif", lambda path: write_tiff(path, pixels, pixel_size))

    def write_text(self, kind: str, suffix: str, text: Callable[[], str]) -> None:
        """Write a text file. `text` is called only if files are wanted."""
        self.write(kind, suffix, lambda path: write_text(path, text()))

    def plot(self, name: str, figure: Figure, kind: str = "plot") -> None:
        """Write a figure as STEM.NAME.png, or in the type that is wanted."""
        self.write(kind, f".{name}.{self.wanted.plot}", lambda path: write_figure(path, figure))


def write_figure(path: Path, figure: Figure) -> None:
    """Write a figure, in the file type that its path ends in."""
    from texstat_cli.report.plots.panels import encoded

    with atomic(path) as file:
        file.write(encoded(figure, path.suffix[1:]))
