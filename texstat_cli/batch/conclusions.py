"""What follows from all the inputs of a run together: a pool, lots, or a comparison."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from texstat_cli.api.assess import combine
from texstat_cli.batch.batch import Batch
from texstat_cli.batch.outputs import write_figure
from texstat_cli.errors import InputError
from texstat_cli.io.discover import natural_order
from texstat_cli.methods.compare.verdict import compare_fields
from texstat_cli.methods.measure.digest import Digest
from texstat_cli.report.outcome import Conclusion, View
from texstat_cli.report.sheets.compare import comparison_sheet
from texstat_cli.report.sheets.measurement import lots_sheet
from texstat_cli.report.sheets.panels import Sheet
from texstat_cli.report.thumbnails import thumbnails
from texstat_cli.report.views import compare, pool
from texstat_cli.results import plain
from texstat_cli.results.pool import Lot
from texstat_cli.settings.assess import AssessSettings
from texstat_cli.settings.compare import CompareSettings

Digests = list[tuple[str, Digest]]


def pooled(settings: AssessSettings, batch: Batch, fields: Digests) -> Conclusion:
    """Pool all the fields."""
    try:
        result = combine([digest for _, digest in fields], settings)
    except InputError as error:
        return Conclusion("pooled", None, View("error", "error"), error=str(error))
    return Conclusion("pooled", plain(result), pool.describe(result))


def pooled_lots(settings: AssessSettings, batch: Batch, fields: Digests) -> Conclusion:
    """Pool the fields of each folder. One that cannot be pooled does not stop the others."""
    folders: dict[str, list[Digest]] = {}
    for path, digest in fields:
        folders.setdefault(os.path.dirname(path) or os.curdir, []).append(digest)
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
    conclusion = Conclusion("pools", plain(lots), pool.describe_lots(lots), error=error_line)
    return _illustrated(conclusion, lots_sheet(lots), batch, "lots")


def compared(
    settings: CompareSettings, sides_of: Callable[[str], list[str]], batch: Batch, fields: Digests
) -> Conclusion:
    """Compare the fields of side A with those of side B."""
    a, b = ([digest for path, digest in fields if side in sides_of(path)] for side in "AB")
    try:
        result = compare_fields(a, b, settings.alpha, settings.margin)
    except InputError as error:
        return Conclusion("comparison", None, View("error", "error"), error=str(error))
    names = batch.plan.request.paths
    conclusion = Conclusion("comparison", plain(result), compare.describe(result, names))
    title = f"A: {names[0]}, B: {names[1]}"
    return _illustrated(conclusion, comparison_sheet(result), batch, "comparison", title)


def _illustrated(
    conclusion: Conclusion, sheet: Sheet, batch: Batch, name: str, title: str = ""
) -> Conclusion:
    if figure := batch.options.figure_path(name):
        write_figure(Path(figure), sheet, title)
        conclusion.view.page["Written"] = figure
    return replace(conclusion, pictures=thumbnails(sheet) if batch.wanted.thumbnails else [])
