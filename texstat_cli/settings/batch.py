"""The options that say where results go, and where the work is done."""

import os
from dataclasses import dataclass
from typing import Literal

from texstat_cli.settings import parsers
from texstat_cli.settings.option import Settings, at_least, choice, flag, option, require
from texstat_cli.settings.reading import FolderSettings, ReadSettings

Format = Literal["table", "json", "jsonl", "csv"]
PlotFormat = Literal["png", "pdf", "svg"]

OUTPUT = "Output"
BATCHES = "Batches"


@dataclass(frozen=True, kw_only=True)
class OutputSettings(Settings):
    """What every command prints and writes, and on how many cores."""

    format: Format = choice("table", Format, "What goes to standard output.", group=OUTPUT)
    out: str | None = option(
        None,
        parsers.PATH,
        "Write tables, maps and images here.",
        short="-o",
        metavar="DIR",
        group=OUTPUT,
    )
    plot: bool = flag("Add figures to --out.", group=OUTPUT)
    plot_format: PlotFormat = choice("png", PlotFormat, "File type of the figures.", group=OUTPUT)
    overwrite: bool = flag("Replace earlier outputs in --out.", group=OUTPUT)
    quiet: bool = flag(
        "No table and no progress: only errors and the exit status.", short="-q", group=OUTPUT
    )
    jobs: int | None = option(
        None,
        parsers.INTEGER,
        "Cores to use.",
        check=at_least(1),
        short="-j",
        default_help="all, within the memory",
        group=BATCHES,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.out or not self.plot, "--plot needs --out, the folder to put the figures in.")
        if self.out and os.path.exists(self.out):
            require(os.path.isdir(self.out), f"--out must be a folder, and {self.out} is a file.")


@dataclass(frozen=True, kw_only=True)
class BatchSettings(OutputSettings):
    """What the commands that read inputs add to that."""

    report: tuple[str, ...] = option(
        (),
        parsers.PATH,
        "Also write a .html page or JUnit .xml. Repeatable.",
        metavar="FILE",
        repeatable=True,
        group=OUTPUT,
    )
    resume: bool = flag("Skip inputs whose results are already in --out.", group=BATCHES)
    scheduler: str | None = option(
        None, parsers.TEXT, "Run on this Dask cluster.", metavar="ADDRESS", group=BATCHES
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        for path in self.report:
            require(path.lower().endswith((".html", ".xml")), "--report must end in .html or .xml.")
        require(self.out or not self.resume, "--resume needs --out, where the earlier results are.")

    def figure_path(self, name: str) -> str | None:
        """Name the figure of a whole run, if figures are wanted."""
        return os.path.join(self.out or "", f"{name}.{self.plot_format}") if self.plot else None


@dataclass(frozen=True, kw_only=True)
class Request:
    """All that a command line says, apart from the command's own options.

    `command_line` repeats the run, with the settings file's values as flags.
    """

    paths: tuple[str, ...]
    folders: FolderSettings
    read: ReadSettings
    batch: BatchSettings
    settings_file: str | None = None
    command_line: tuple[str, ...] = ()
