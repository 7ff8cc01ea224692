"""What a batch asks of a command, and what it lends it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

from texstat_cli.engine.rows import Pixels
from texstat_cli.io.discover import Input
from texstat_cli.io.read import Picture
from texstat_cli.io.write import atomic, write_npy, write_text, write_tiff
from texstat_cli.report.outcome import View
from texstat_cli.settings import ReadSettings

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Delivery:
    """What to make besides the result. Relative paths start from `base`, which a cluster's workers need."""

    out: str | None = None
    plot: str | None = None
    thumbnails: bool = False
    base: Path = Path()


@dataclass
class Desk:
    """One picture's outputs. Their names all start with `stem`."""

    item: Input
    name: str
    stem: str
    delivery: Delivery
    read: ReadSettings = field(default_factory=ReadSettings)
    written: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    pictures: dict[str, str] = field(default_factory=dict)
    digest: dict[str, Any] | None = None

    def write(self, kind: str, suffix: str, writer: Callable[[Path], None]) -> None:
        if self.delivery.out is not None:
            path = Path(self.delivery.out, self.stem + suffix)
            writer(self.delivery.base / path)
            self.written[kind] = str(path)

    def write_map(self, kind: str, pixels: Pixels, pixel_size: tuple[float, ...] | None) -> None:
        suffix = "." + kind.replace("_", "-")
        if len(pixels.shape) == 1:
            self.write(kind, f"{suffix}.npy", lambda path: write_npy(path, pixels))
        else:
            self.write(kind, f"{suffix}.tif", lambda path: write_tiff(path, pixels, pixel_size))

    def write_text(self, kind: str, suffix: str, text: Callable[[], str]) -> None:
        self.write(kind, suffix, lambda path: write_text(path, text()))

    def plot(self, command: str, figure: Figure) -> None:
        from texstat_cli.report.plots.panels import encoded

        def save(path: Path) -> None:
            with atomic(path) as file:
                file.write(encoded(figure, path.suffix[1:]))

        self.write("plot", f".{command}.{self.delivery.plot}", save)


class Task(Protocol):
    """`suffixes` are the endings of all the files that it may write, apart from its plot and its JSON."""

    command: ClassVar[str]
    columns: ClassVar[tuple[str, ...]]
    suffixes: ClassVar[tuple[str, ...]]

    def run(self, picture: Picture, desk: Desk) -> tuple[Any, View]: ...
