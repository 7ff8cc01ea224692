"""`assess` on files, and the pooling of their results."""

import functools
from dataclasses import asdict, dataclass, replace

import numpy as np

from texstat_cli.api.assess import analyse
from texstat_cli.api.examples import taught_by
from texstat_cli.batch import measuring
from texstat_cli.batch.batch import open_batch
from texstat_cli.batch.outputs import Outputs
from texstat_cli.batch.plan import OtherFiles
from texstat_cli.engine.field import Field
from texstat_cli.io.read import Picture
from texstat_cli.methods.measure.digest import Digest
from texstat_cli.methods.prepare.examples.teach import Taught
from texstat_cli.methods.prepare.phases.stages import Group
from texstat_cli.methods.prepare.specimen import Specimen
from texstat_cli.report.outcome import Layout, View
from texstat_cli.report.text import reading_flags
from texstat_cli.report.views import assess as view
from texstat_cli.results.assess import AssessResult
from texstat_cli.results.pool import Lot, PoolResult
from texstat_cli.settings.assess import CHECKS, AssessBatchSettings, AssessSettings
from texstat_cli.settings.batch import Request

LAYOUT = Layout(
    command="assess",
    title="Uniformity of the images",
    columns=view.COLUMNS,
    suffixes=(
        *(f".{name}-trend.{kind}" for name in CHECKS for kind in ("tif", "npy")),
        *measuring.SUFFIXES,
    ),
    result=AssessResult,
    conclusions={"pooled": PoolResult, "pools": tuple[Lot, ...]},
)


def run(request: Request, asked: AssessSettings, across: AssessBatchSettings) -> int:
    """Assess every input, pool them if that was asked for, and return the exit status."""
    if across.pool_by:
        request = replace(request, folders=replace(request.folders, recursive=True))
    figure = request.batch.figure_path("lots") if across.pool_by else None
    others = OtherFiles(sources=measuring.example_files(asked), saved=[figure])
    with open_batch(request, LAYOUT, others) as batch:
        settings = replace(asked, alpha=batch.alpha_each(asked.alpha, across.alpha_for))
        group = None
        conclude = None
        if across.pool or across.pool_by:
            from texstat_cli.batch.conclusions import pooled, pooled_lots

            group = measuring.group_in(batch, settings)
            conclude = functools.partial(pooled_lots if across.pool_by else pooled, asked, batch)
        return batch.run(
            AssessTask(settings, group, taught_by(settings.examples, settings, request.read)),
            vars(settings)
            | {"alpha_for": across.alpha_for, "pool": across.pool, "pool_by": across.pool_by},
            allow_inconclusive=across.allow_inconclusive,
            conclude=conclude,
        )


@dataclass(frozen=True)
class AssessTask:
    """`assess` on one picture. One of a `group` leaves a digest, for pooling."""

    settings: AssessSettings
    group: Group | None = None
    taught: Taught | None = None

    def run(
        self, specimen: Specimen, picture: Picture, outputs: Outputs
    ) -> tuple[AssessResult, View]:
        """Judge the picture, write its maps and figure, and describe it."""
        field = specimen.field
        settings = self.settings
        if self.group is not None:
            measuring.refuse_slices(picture)
            settings = replace(settings, precision=None, limit=None)
        result, segmented = analyse(specimen, settings, self.group, self.taught)
        if outputs.wanted.out:
            _write_trends(result, field, outputs)
        if outputs.wanted.sheets:
            from texstat_cli.report.sheets.assess import assess_sheet

            outputs.show("assess", assess_sheet(result, field))
        measuring.write(result, field, segmented, outputs)
        if self.group is not None:
            outputs.digest = asdict(Digest.of(outputs.name, result))
        return result, view.describe(
            result, field, [outputs.item.path, *reading_flags(outputs.read)]
        )


def _write_trends(result: AssessResult, field: Field, outputs: Outputs) -> None:
    cell_size = field.pixel_size and tuple(
        size * side for size, side in zip(field.pixel_size, result.grid.cell, strict=True)
    )
    for name, check in result.checks.items():
        if check.trend is not None:
            outputs.write_map(f"{name}_trend", check.trend.astype(np.float32), cell_size)
