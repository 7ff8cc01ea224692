"""`assess --pool-by folder`: one pooled value for each lot."""

from __future__ import annotations

import os
from pathlib import Path

from texstat_cli.api.assess import combine
from texstat_cli.batch.batch import Batch
from texstat_cli.batch.outputs import write_figure
from texstat_cli.errors import InputError
from texstat_cli.io.discover import natural_order
from texstat_cli.methods.measure.digest import Digest
from texstat_cli.report.outcome import Conclusion, Outcome, View
from texstat_cli.report.views.pool import describe_lots
from texstat_cli.results import plain
from texstat_cli.results.pool import Lot
from texstat_cli.settings.assess import AssessSettings


def pooled_lots(
    settings: AssessSettings, batch: Batch, figure: Path | None, outcomes: list[Outcome]
) -> Conclusion:
    """Pool the fields of each folder. One that cannot be pooled does not stop the others."""
    folders: dict[str, list[Digest]] = {}
    for outcome in outcomes:
        folder = os.path.dirname(outcome.record["input"]) or os.curdir
        folders.setdefault(folder, []).append(Digest.from_plain(outcome.digest or {}))
    lots = []
    errors = []
    for name in sorted(folders, key=natural_order):
        try:
            lots.append(Lot(**vars(combine(folders[name], settings)), name=name))
        except InputError as error:
            errors.append(f"in {name}, {error}")
    error_line = " ".join(errors) or None
    if not lots:
        return Conclusion("pools", [], View("error", "error"), error=error_line)
    pictures = []
    if figure is not None or batch.wanted.thumbnails:
        from texstat_cli.report.sheets.measurement import lots_sheet
        from texstat_cli.report.thumbnails import thumbnails

        sheet = lots_sheet(lots)
        if batch.wanted.thumbnails:
            pictures = thumbnails(sheet)
        if figure is not None:
            write_figure(figure, sheet, "")
    return Conclusion("pools", plain(lots), describe_lots(lots), pictures, error_line)
