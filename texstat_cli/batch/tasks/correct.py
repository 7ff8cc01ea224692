"""`correct` on one picture."""

from __future__ import annotations

import functools
from dataclasses import dataclass, replace
from typing import ClassVar

from texstat_cli.batch.task import Desk
from texstat_cli.engine.arrays import MOST_CLIPPED
from texstat_cli.engine.field import Field
from texstat_cli.engine.preview import preview
from texstat_cli.engine.rows import Pixels, cropped, mapped
from texstat_cli.io.channels import grey_levels
from texstat_cli.io.read import Picture
from texstat_cli.io.write import write_npy, write_png, write_tiff
from texstat_cli.methods.correct.flatten import flatten
from texstat_cli.report.data import to_csv
from texstat_cli.report.outcome import View
from texstat_cli.report.views import correct as view
from texstat_cli.results import plain
from texstat_cli.results.correct import CorrectResult, Shading
from texstat_cli.settings import CorrectSettings


@dataclass(frozen=True)
class CorrectTask:
    settings: CorrectSettings
    shading: Shading | None = None
    command: ClassVar[str] = "correct"
    columns: ClassVar[tuple[str, ...]] = view.COLUMNS
    suffixes: ClassVar[tuple[str, ...]] = (".tif", ".png", ".npy", ".csv")

    def run(self, picture: Picture, desk: Desk) -> tuple[CorrectResult, View]:
        field, settings = picture.field, self.settings
        if picture.stored.format == "csv":
            settings = replace(settings, dtype=None)
        result, samples = flatten(field, picture.samples, picture.chosen, settings, self.shading)
        if result.clipped > MOST_CLIPPED:
            outcome = (
                "were clipped"
                if self.settings.dtype
                else "would have clipped, so the output is float32"
            )
            desk.warnings.append(f"{result.clipped:.1%} of the pixels {outcome}.")
        if field.shape != field.frame and desk.read.crop:
            desk.warnings.append("the pixels outside --crop are copied unchanged.")
        _write_image(samples, picture, desk)
        if desk.delivery.plot or desk.delivery.thumbnails:
            _illustrate(
                result,
                field,
                replace(field, values=cropped(grey_levels(samples, picture.chosen), field.box)),
                desk,
            )
        return result, view.describe(
            result,
            desk.written["image"],
            fitted=result.shading is not None and self.shading is None,
        )


def _write_image(samples: Pixels, picture: Picture, desk: Desk) -> None:
    """In the input's format where that loses nothing, and otherwise as PNG or TIFF."""
    stored, size, channels = picture.stored, picture.field.pixel_size, samples.shape[-1] > 1
    pixels = samples if channels else mapped(samples, lambda band: band[..., 0])
    if stored.format == "csv":
        labels = stored.labels or tuple(str(row + 1) for row in range(pixels.shape[0]))
        rows = list(zip(labels, plain(pixels[:]), strict=True))
        desk.write_text("image", ".csv", lambda: to_csv([stored.headings, *rows]))
    elif stored.format == "npy" and (size is None or picture.field.ndim == 1):
        desk.write("image", ".npy", functools.partial(write_npy, pixels=pixels))
    elif stored.format not in ("tiff", "npy") and size is None and samples.dtype.kind == "u":
        desk.write("image", ".png", functools.partial(write_png, pixels=pixels))
    else:
        desk.write(
            "image",
            ".tif",
            lambda path: write_tiff(
                path, pixels, size, channels=channels, colour=stored.colour, alpha=stored.alpha
            ),
        )


def _illustrate(result: CorrectResult, before: Field, after: Field, desk: Desk) -> None:
    from texstat_cli.report import thumbnails

    if desk.delivery.plot:
        from texstat_cli.report.plots.figures import correct_figure

        desk.plot("correct", correct_figure(result, before, after, desk.name))
    if desk.delivery.thumbnails:
        shown = preview(before, thumbnails.SIDE)
        desk.pictures["Before"] = thumbnails.picture(shown)
        desk.pictures["After"] = thumbnails.picture(
            preview(after, thumbnails.SIDE), limits=thumbnails.grey_range(shown)
        )
        desk.pictures["Brightness removed"] = thumbnails.picture(
            result.brightness, like=before.shape
        )
