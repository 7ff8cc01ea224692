"""`assess` on one picture."""

from __future__ import annotations

from dataclasses import asdict, dataclass, replace
from typing import ClassVar

import numpy as np

from texstat_cli.batch.task import Desk
from texstat_cli.engine.field import Field
from texstat_cli.engine.preview import preview
from texstat_cli.errors import InputError
from texstat_cli.io.read import Picture
from texstat_cli.methods.assess.pool import Digest
from texstat_cli.methods.assess.verdict import assess_field
from texstat_cli.report.outcome import View
from texstat_cli.report.text import reading_flags
from texstat_cli.report.views import assess as view
from texstat_cli.results.assess import AssessResult
from texstat_cli.settings import CHECKS, AssessSettings


@dataclass(frozen=True)
class AssessTask:
    settings: AssessSettings
    pool: bool = False
    command: ClassVar[str] = "assess"
    columns: ClassVar[tuple[str, ...]] = view.COLUMNS
    suffixes: ClassVar[tuple[str, ...]] = tuple(
        f".{name}-trend.{kind}" for name in CHECKS for kind in ("tif", "npy")
    )

    def run(self, picture: Picture, desk: Desk) -> tuple[AssessResult, View]:
        field = picture.field
        if self.pool and picture.stored.sliced:
            raise InputError(
                "is a volume, whose slices are not independent fields. For its interval, drop --slices."
            )
        result = assess_field(
            field, replace(self.settings, precision=None) if self.pool else self.settings
        )
        if desk.delivery.out:
            _write_trends(result, field, desk)
        if desk.delivery.plot:
            from texstat_cli.report.plots.figures import assess_figure

            desk.plot(self.command, assess_figure(result, field, desk.name))
        if desk.delivery.thumbnails:
            desk.pictures |= _thumbnails(result, field)
        if self.pool:
            desk.digest = asdict(Digest.of(desk.name, result, field.depth))
        return result, view.describe(result, field, [desk.item.path, *reading_flags(desk.read)])


def _write_trends(result: AssessResult, field: Field, desk: Desk) -> None:
    cell_size = field.pixel_size and tuple(
        size * side for size, side in zip(field.pixel_size, result.grid.cell, strict=True)
    )
    for name, check in result.checks.items():
        if check.trend is not None:
            desk.write_map(f"{name}_trend", check.trend.astype(np.float32), cell_size)


def _thumbnails(result: AssessResult, field: Field) -> dict[str, str]:
    from texstat_cli.report import thumbnails

    pictures = {
        "Image": thumbnails.picture(preview(field, thumbnails.SIDE)),
        thumbnails.CURVES: thumbnails.curves(result.curve),
    }
    ranked = sorted(
        result.checks.items(),
        key=lambda entry: (entry[1].verdict != "nonstationary", not entry[1].tolerated),
    )
    for name, check in [entry for entry in ranked if entry[1].trend is not None][:2]:
        assert check.trend is not None
        reach = thumbnails.trend_reach(check)
        caption = (
            f"Trend in {check.quantity or name}, from -{reach:.2f} (blue) to {reach:.2f} (red)"
        )
        pictures[caption] = thumbnails.picture(
            check.trend, thumbnails.DIVERGING, (-reach, reach), like=result.grid.shape
        )
    return pictures
