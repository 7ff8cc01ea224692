"""`compare` on files."""

import functools
import os
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from texstat_cli.api.compare import analyse
from texstat_cli.api.examples import taught_by
from texstat_cli.batch import measuring
from texstat_cli.batch.batch import open_batch
from texstat_cli.batch.conclusions import compared
from texstat_cli.batch.inputs import find_inputs
from texstat_cli.batch.outputs import Outputs
from texstat_cli.batch.plan import OtherFiles
from texstat_cli.io.read import Picture
from texstat_cli.methods.prepare.examples.teach import Taught
from texstat_cli.methods.prepare.phases.stages import Group
from texstat_cli.methods.prepare.specimen import Specimen
from texstat_cli.report.outcome import Layout, View
from texstat_cli.report.sheets.compare import field_sheet
from texstat_cli.report.views import compare as view
from texstat_cli.results.assess import AssessResult
from texstat_cli.results.compare import CompareResult
from texstat_cli.settings.batch import Request
from texstat_cli.settings.compare import CompareSettings
from texstat_cli.settings.option import require

LAYOUT = Layout(
    command="compare",
    title="Comparison of two specimens",
    columns=view.COLUMNS,
    suffixes=measuring.SUFFIXES,
    result=AssessResult,
    conclusions={"comparison": CompareResult},
)


@dataclass(frozen=True)
class CompareTask:
    """Measure one field. `sides` hold the real paths of A's inputs, and of B's."""

    settings: CompareSettings
    group: Group
    sides: tuple[tuple[str, ...], ...]
    taught: Taught | None

    def specimens_of(self, path: str | Path) -> list[str]:
        """Name the sides that an input is on."""
        real = os.path.realpath(path)
        return [name for name, side in zip("AB", self.sides, strict=True) if real in side]

    def run(
        self, specimen: Specimen, picture: Picture, outputs: Outputs
    ) -> tuple[AssessResult, View]:
        """Measure the picture, write its segmentation, and leave its digest."""
        measuring.refuse_slices(picture)
        field = specimen.field
        digest, result, segmented = analyse(
            outputs.item.path, specimen, self.settings, self.group, self.taught
        )
        outputs.digest = asdict(digest)
        if outputs.wanted.thumbnails:
            outputs.keep(field_sheet(field))
        measuring.write(result, field, segmented, outputs)
        specimens = self.specimens_of(outputs.wanted.base / outputs.item.path)
        return result, view.describe_field(result, field, " and ".join(specimens))


def run(request: Request, settings: CompareSettings) -> int:
    """Measure the fields of both specimens, compare them, and return the exit status."""
    require(
        len(request.paths) == 2 and "-" not in request.paths,
        "Give two specimens, A and B: each a file, or a folder of fields.",
    )
    sides = tuple(_real_paths(replace(request, paths=(path,))) for path in request.paths)
    figure = request.batch.figure_path("comparison")
    others = OtherFiles(sources=measuring.example_files(settings), saved=[figure])
    with open_batch(request, LAYOUT, others) as batch:
        taught = taught_by(settings.examples, settings, request.read)
        task = CompareTask(settings, measuring.group_in(batch, settings), sides, taught)
        conclude = functools.partial(compared, settings, task.specimens_of, batch)
        return batch.run(task, vars(settings), conclude=conclude)


def _real_paths(request: Request) -> tuple[str, ...]:
    return tuple(os.path.realpath(item.path) for item in find_inputs(request))
