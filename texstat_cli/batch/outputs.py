"""What one picture's analysis writes, besides its result."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from texstat_cli.batch.journal import Journal
from texstat_cli.engine.rows import Pixels
from texstat_cli.io.discover import Input
from texstat_cli.io.write import atomic, write_npy, write_text, write_tiff
from texstat_cli.report.outcome import Thumbnail
from texstat_cli.settings.reading import ReadSettings

if TYPE_CHECKING:
    from texstat_cli.report.sheets.panels import Sheet


@dataclass(frozen=True, kw_only=True)
class Wanted:
    """Which outputs a run wants: a folder, a file type for figures, and pictures for a page.

    Relative paths start from `base`, as a cluster's workers have another working folder.
    """

    out: str | None = None
    plot: str | None = None
    thumbnails: bool = False
    base: Path = Path()

    @property
    def sheets(self) -> bool:
        """Whether anything is to be drawn."""
        return self.plot is not None or self.thumbnails


@dataclass(kw_only=True)
class Outputs:
    """One picture's outputs, gathered as a task makes them. Their names start with `stem`."""

    item: Input
    name: str
    stem: str
    wanted: Wanted
    read: ReadSettings = field(default_factory=ReadSettings)
    journal: Journal | None = None
    written: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    pictures: list[Thumbnail] = field(default_factory=list)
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

    def write_map(
        self,
        kind: str,
        pixels: Pixels,
        pixel_size: tuple[float, ...] | None,
        prefix: str = "",
        *,
        as_npy: bool = False,
    ) -> None:
        """Write a TIFF that is named for its kind, or a .npy file for a series."""
        suffix = f"{prefix}." + kind.replace("_", "-")
        if as_npy or len(pixels.shape) == 1:
            self.write(kind, f"{suffix}.npy", lambda path: write_npy(path, pixels))
        else:
            self.write(kind, f"{suffix}.tif", lambda path: write_tiff(path, pixels, pixel_size))

    def write_text(self, kind: str, suffix: str, text: Callable[[], str]) -> None:
        """Write a text file. `text` is called only if files are wanted."""
        self.write(kind, suffix, lambda path: write_text(path, text()))

    def show(self, name: str, sheet: Sheet, kind: str = "plot") -> None:
        """Write a sheet as STEM.NAME.png, and keep it for the page, if each is wanted."""
        if self.wanted.plot:
            suffix = f".{name}.{self.wanted.plot}"
            self.write(kind, suffix, lambda path: write_figure(path, sheet, self.name))
        if self.wanted.thumbnails:
            self.keep(sheet)

    def keep(self, sheet: Sheet) -> None:
        """Keep a sheet's pictures for the page, but for those that it has already."""
        from texstat_cli.report.thumbnails import thumbnails

        self.pictures += thumbnails(sheet, {picture["title"] for picture in self.pictures})


def write_figure(path: Path, sheet: Sheet, name: str) -> None:
    """Write a sheet under this name, in the file type that its path ends in."""
    from texstat_cli.report.plots.figure import encoded

    with atomic(path) as file:
        file.write(encoded(sheet, name, path.suffix[1:]))
