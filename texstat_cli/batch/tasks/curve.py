"""`curve` on one picture."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

from texstat_cli.batch.task import Desk
from texstat_cli.engine.preview import preview
from texstat_cli.io.read import Picture
from texstat_cli.methods.curve import measure_curve
from texstat_cli.report.data import table_csv
from texstat_cli.report.outcome import View
from texstat_cli.report.views import curve as view
from texstat_cli.results.curve import CurveResult
from texstat_cli.settings import CurveSettings


@dataclass(frozen=True)
class CurveTask:
    settings: CurveSettings
    command: ClassVar[str] = "curve"
    columns: ClassVar[tuple[str, ...]] = view.COLUMNS
    suffixes: ClassVar[tuple[str, ...]] = (".curve.csv", ".slopes.csv")

    def run(self, picture: Picture, desk: Desk) -> tuple[CurveResult, View]:
        result = measure_curve(picture.field, self.settings)
        described = view.describe(result, picture.field)
        desk.write_text(
            "curve", ".curve.csv", lambda: table_csv(view.POINT_COLUMNS, described.data)
        )
        desk.write_text(
            "slopes", ".slopes.csv", lambda: table_csv(view.SLOPE_COLUMNS, [view.slope_row(result)])
        )
        if desk.delivery.plot:
            from texstat_cli.report.plots.figures import curve_figure

            desk.plot(self.command, curve_figure(result, picture.field, desk.name))
        if desk.delivery.thumbnails:
            from texstat_cli.report import thumbnails

            desk.pictures["Image"] = thumbnails.picture(preview(picture.field, thumbnails.SIDE))
            desk.pictures[thumbnails.CURVES] = thumbnails.curves(result)
        return result, described
