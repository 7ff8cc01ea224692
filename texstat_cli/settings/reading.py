"""The options that say which files are read, and how."""

import re
from dataclasses import dataclass
from typing import Literal

from texstat_cli.settings import parsers
from texstat_cli.settings.option import Settings, choice, flag, option
from texstat_cli.units import parse_length

Span = tuple[int | None, int | None]

READING = "Reading files"


def _span(text: str) -> Span:
    if not re.fullmatch(r"\d*:\d*", text):
        raise ValueError(text)
    start, stop = (int(end) if end else None for end in text.split(":"))
    return start, stop


def _crop(text: str) -> tuple[Span, ...]:
    return tuple(map(_span, parsers.items(text)))


def _pixel_size(text: str) -> tuple[float, ...]:
    sizes = tuple(map(parse_length, parsers.items(text)))
    if len(sizes) > 3:
        raise ValueError(text)
    return sizes


PIXEL_SIZE = parsers.Parser("LENGTH", _pixel_size, "0.25um, or 2um,0.5um,0.5um for z, y and x")


@dataclass(frozen=True, kw_only=True)
class ReadSettings(Settings):
    """How a file becomes a field."""

    mask: str | None = option(
        None,
        parsers.PATH,
        "Analyse only where this image is not 0; or a folder of masks named as the inputs.",
        group=READING,
    )
    ignore_value: float | None = option(
        None,
        parsers.NUMBER,
        "Leave out pixels of this value, such as a CT slice's surround.",
        group=READING,
    )
    ignore_below: float | None = option(
        None, parsers.NUMBER, "Leave out pixels darker than this.", group=READING
    )
    channel: str | None = option(
        None,
        parsers.TEXT,
        "The channel to analyse, counting from 1.",
        metavar="NAME|N",
        default_help="luminance",
        group=READING,
    )
    column: str | None = option(
        None,
        parsers.TEXT,
        "The column of a CSV file, counting from 1.",
        metavar="NAME|N",
        group=READING,
    )
    dataset: str | None = option(
        None,
        parsers.TEXT,
        "The dataset of an HDF5 file that has several.",
        metavar="PATH",
        group=READING,
    )
    decimal: str | None = choice(
        None,
        Literal[".", ","],
        "A CSV file's decimal mark, where that is ambiguous.",
        group=READING,
    )
    crop: tuple[Span, ...] | None = option(
        None,
        parsers.Parser("ROWS,COLUMNS", _crop, "0:690,100:900"),
        "Analyse only this part, such as 0:690,100:900.",
        group=READING,
    )
    no_crop: bool = flag("Leave nothing out: no data bar, surround or scale bar.", group=READING)
    pixel_size: tuple[float, ...] | None = option(
        None,
        PIXEL_SIZE,
        "Such as 0.25um. Overrules the file's own.",
        group=READING,
    )
    slices: bool = flag("Judge a stack plane by plane.", group=READING)
    stack: bool = flag("Read each folder's images as the slices of one volume.", group=READING)
    grey: bool = flag("Take a label image's values as grey levels.", group=READING)


@dataclass(frozen=True, kw_only=True)
class FolderSettings(Settings):
    """Which of a folder's files are inputs."""

    recursive: bool = flag("Go into subfolders.", short="-r", group="Batches")
    include: tuple[str, ...] = option(
        (),
        parsers.TEXT,
        "In folders, take only files like this. Repeatable.",
        metavar="PATTERN",
        repeatable=True,
        group="Batches",
    )
    exclude: tuple[str, ...] = option(
        (),
        parsers.TEXT,
        "Pass over files and folders like this. Repeatable.",
        metavar="PATTERN",
        repeatable=True,
        group="Batches",
    )
