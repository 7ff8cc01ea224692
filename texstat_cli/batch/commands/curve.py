"""`curve` on files."""

from dataclasses import dataclass

from texstat_cli.api.curve import analyse
from texstat_cli.batch.batch import open_batch
from texstat_cli.batch.outputs import Outputs
from texstat_cli.io.read import Picture
from texstat_cli.methods.prepare.specimen import Specimen
from texstat_cli.report.data import table_csv, to_csv
from texstat_cli.report.outcome import Layout, View
from texstat_cli.report.views import curve as view
from texstat_cli.results.curve import CurveResult
from texstat_cli.settings.batch import Request
from texstat_cli.settings.curve import CurveSettings

LAYOUT = Layout(
    command="curve",
    title="Variance against block size",
    columns=view.COLUMNS,
    suffixes=(".curve.csv", ".slopes.csv", ".correlation.csv"),
    result=CurveResult,
)


def run(request: Request, settings: CurveSettings) -> int:
    """Measure the curves of every input, and return the exit status."""
    with open_batch(request, LAYOUT) as batch:
        return batch.run(CurveTask(settings), vars(settings))


@dataclass(frozen=True)
class CurveTask:
    """`curve` on one picture."""

    settings: CurveSettings

    def run(
        self, specimen: Specimen, picture: Picture, outputs: Outputs
    ) -> tuple[CurveResult, View]:
        """Measure the curves, write their tables and figure, and describe them."""
        field = specimen.field
        result = analyse(specimen, self.settings)
        described = view.describe(result, field)
        outputs.write_text(
            "curve", ".curve.csv", lambda: table_csv(view.POINT_COLUMNS, described.data)
        )
        outputs.write_text(
            "slopes", ".slopes.csv", lambda: table_csv(view.SLOPE_COLUMNS, [view.slope_row(result)])
        )
        if result.correlation:
            rows = view.correlation_rows(result.correlation)
            outputs.write_text("correlation", ".correlation.csv", lambda: to_csv(rows))
        if outputs.wanted.sheets:
            from texstat_cli.report.sheets.curve import curve_sheet

            outputs.show("curve", curve_sheet(result, field))
        return result, described
