"""`scan` on one picture."""

from __future__ import annotations

import functools
from contextlib import ExitStack
from dataclasses import dataclass
from typing import ClassVar

from texstat_cli.batch.task import Desk
from texstat_cli.engine.arrays import Array
from texstat_cli.engine.field import Field
from texstat_cli.engine.preview import preview
from texstat_cli.engine.rows import cropped, mapped
from texstat_cli.io import masks
from texstat_cli.io.discover import companion
from texstat_cli.io.read import Picture
from texstat_cli.methods.scan.verdict import Maps, scan_field
from texstat_cli.report.data import table_csv, to_csv
from texstat_cli.report.outcome import View
from texstat_cli.report.views import scan as view
from texstat_cli.results.scan import Reference, ScanResult
from texstat_cli.settings import ScanSettings


@dataclass(frozen=True)
class ScanTask:
    settings: ScanSettings
    reference: Reference | None = None
    regions: str | None = None
    command: ClassVar[str] = "scan"
    columns: ClassVar[tuple[str, ...]] = view.COLUMNS
    suffixes: ClassVar[tuple[str, ...]] = (
        *(f".{name}.{kind}" for name in ("score", "labels") for kind in ("tif", "npy")),
        *(f".{name}.csv" for name in ("regions", "weights", "similarity", "densities")),
    )

    def run(self, picture: Picture, desk: Desk) -> tuple[ScanResult, View]:
        field = picture.field
        with ExitStack() as files:
            labels = None
            if self.regions is not None:
                path = companion(str(desk.delivery.base / self.regions), desk.item, "label image")
                labels = masks.fitted(
                    masks.read_labels(path, files, "label image"), field, "label image"
                )
            result, maps = scan_field(field, self.settings, self.reference, labels)
        if desk.delivery.out:
            _write(result, maps, field, desk)
        if desk.delivery.plot:
            from texstat_cli.report.plots.panels import PREVIEW
            from texstat_cli.report.plots.scan import scan_figure

            desk.plot(
                self.command,
                scan_figure(result, field, *_small_maps(maps, field, PREVIEW), desk.name),
            )
        if desk.delivery.thumbnails:
            from texstat_cli.report import thumbnails

            score, outlined = _small_maps(maps, field, thumbnails.SIDE)
            desk.pictures["Regions"] = thumbnails.picture(
                preview(field, thumbnails.SIDE), outline=outlined
            )
            desk.pictures["Score"] = thumbnails.picture(score, thumbnails.HEAT)
        return result, view.describe(result, field)


def _write(result: ScanResult, maps: Maps, field: Field, desk: Desk) -> None:
    for name, pixels in vars(maps).items():
        desk.write_map(name, pixels, field.pixel_size)
    desk.write_text(
        "regions",
        ".regions.csv",
        lambda: table_csv(view.REGION_COLUMNS, map(view.region_row, result.regions)),
    )
    if result.regional and result.mixture:
        for name, rows in view.regional_tables(result.regional, result.mixture).items():
            desk.write_text(name, f".{name}.csv", functools.partial(to_csv, rows))


def _small_maps(maps: Maps, field: Field, side: int) -> tuple[Array, Array]:
    inside = mapped(cropped(maps.labels, field.box), lambda band: band > 0)
    return preview(Field(cropped(maps.score, field.box)), side), preview(Field(inside), side) > 0
