"""`scan` on files, and the reference that they may be compared with."""

import functools
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import Any

from texstat_cli.api.documents import load_reference, save_reference
from texstat_cli.api.scan import analyse, settings_for
from texstat_cli.batch.batch import Batch, open_batch
from texstat_cli.batch.inputs import files_of, find_inputs
from texstat_cli.batch.job import Failure
from texstat_cli.batch.outputs import Outputs
from texstat_cli.batch.plan import OtherFiles
from texstat_cli.engine.field import Field
from texstat_cli.errors import SettingsError
from texstat_cli.io import masks
from texstat_cli.io.discover import Input, companion
from texstat_cli.io.read import Picture
from texstat_cli.methods.prepare.specimen import Specimen
from texstat_cli.methods.scan.reference.detector import standing_out
from texstat_cli.methods.scan.reference.make import reference_from
from texstat_cli.methods.scan.regions import Maps
from texstat_cli.report.data import table_csv, to_csv
from texstat_cli.report.deliver import PASSED, announce
from texstat_cli.report.outcome import Layout, View
from texstat_cli.report.text import count_of
from texstat_cli.report.views import scan as view
from texstat_cli.results.scan import Reference, ScanResult
from texstat_cli.settings.batch import Request
from texstat_cli.settings.scan import ScanBatchSettings, ScanSettings

LAYOUT = Layout(
    command="scan",
    title="Regions that differ",
    columns=view.COLUMNS,
    suffixes=(
        *(f".{name}.{kind}" for name in ("score", "labels") for kind in ("tif", "npy")),
        *(f".{name}.csv" for name in ("regions", "weights", "similarity", "densities")),
    ),
    result=ScanResult,
)


def run(request: Request, asked: ScanSettings, across: ScanBatchSettings) -> int:
    """Scan every input, and return the exit status. With no inputs, only save the reference."""
    reference = None
    good: list[Input] = []
    if across.reference and across.reference.lower().endswith(".json"):
        reference = load_reference(across.reference)
    elif across.reference:
        good = _good_images(across.reference, request)
    settings = settings_for(asked, reference, has_regions=across.regions is not None)
    only_saves = across.save_reference is not None and not request.paths
    if only_saves and across.reference:
        request = replace(request, paths=(across.reference,))
    others = OtherFiles(
        companions=[across.regions],
        sources=[across.reference, *(path for item in good for path in files_of(item))],
        saved=[across.save_reference],
    )
    with open_batch(request, LAYOUT, others) as batch:
        if good:
            reference = _reference_from(good, settings, batch)
        if reference and across.save_reference:
            save_reference(reference, across.save_reference)
        if reference and only_saves:
            images = count_of(reference.images, "good image")
            announce(f"Written: {across.save_reference}, from {images}.", request.batch)
            return PASSED
        settings = replace(settings, alpha=batch.alpha_each(settings.alpha, across.alpha_for))
        shown = vars(settings) | {
            "alpha_for": across.alpha_for,
            "reference": across.reference,
            "regions": across.regions,
        }
        task = ScanTask(settings, reference, across.regions)
        return batch.run(task, shown, if_most_fail="" if reference else view.MOST_FAIL)


def _good_images(path: str, request: Request) -> list[Input]:
    """The patterns that choose the inputs do not apply to the reference."""
    folders = replace(request.folders, include=(), exclude=())
    return find_inputs(replace(request, paths=(path,), folders=folders))


def _reference_from(good: list[Input], settings: ScanSettings, batch: Batch) -> Reference:
    names: list[str] = []

    def over_images(measure: Callable[[Specimen], Any]) -> Iterator[Any]:
        for item, found in batch.measure(measure, good):
            if isinstance(found, Failure):
                raise SettingsError(f"the reference image {item.path} {found.message}")
            names.append(item.path)
            yield found

    reference = reference_from(over_images, settings)
    suspects = [names[at] for at in standing_out(reference.memory)] if reference.memory else []
    for note in view.reference_notes(reference, suspects, settings.alpha):
        announce(note, batch.options)
    return reference


@dataclass(frozen=True)
class ScanTask:
    """`scan` on one picture. `regions` is the path of a label image, or of a folder of them."""

    settings: ScanSettings
    reference: Reference | None = None
    regions: str | None = None

    def run(
        self, specimen: Specimen, picture: Picture, outputs: Outputs
    ) -> tuple[ScanResult, View]:
        """Scan the picture, write its maps, tables and figure, and describe it."""
        field = specimen.field
        with ExitStack() as files:
            labels = None
            if self.regions is not None:
                path = companion(
                    str(outputs.wanted.base / self.regions), outputs.item, "label image"
                )
                labels = masks.fitted(
                    masks.read_labels(path, files, "label image"), field, "label image"
                )
            result, maps = analyse(specimen, self.settings, self.reference, labels)
        if outputs.wanted.out:
            _write(result, maps, field, outputs)
        if outputs.wanted.sheets:
            from texstat_cli.report.sheets.scan import scan_sheet

            outputs.show("scan", scan_sheet(result, field, maps.score, maps.labels))
        return result, view.describe(result, field)


def _write(result: ScanResult, maps: Maps, field: Field, outputs: Outputs) -> None:
    for name, pixels in vars(maps).items():
        outputs.write_map(name, pixels, field.pixel_size)
    outputs.write_text(
        "regions",
        ".regions.csv",
        lambda: table_csv(view.REGION_COLUMNS, map(view.region_row, result.regions)),
    )
    if result.regional and result.mixture:
        for name, rows in view.regional_tables(result.regional, result.mixture).items():
            outputs.write_text(name, f".{name}.csv", functools.partial(to_csv, rows))
