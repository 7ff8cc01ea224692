"""`correct` on files, and the shading that they may share."""

from dataclasses import dataclass, replace

from texstat_cli.api.correct import check_settings
from texstat_cli.api.documents import load_field, save_field
from texstat_cli.batch.batch import Batch, open_batch
from texstat_cli.batch.job import Failure
from texstat_cli.batch.outputs import Outputs
from texstat_cli.batch.plan import OtherFiles
from texstat_cli.engine.rows import Pixels, cropped
from texstat_cli.io.channels import grey_levels
from texstat_cli.io.export import picture_writer, viewable
from texstat_cli.io.read import Picture
from texstat_cli.methods.correct.flatten import flatten, shading_blocks
from texstat_cli.methods.prepare.light.shared import fit_shading
from texstat_cli.methods.prepare.specimen import Specimen
from texstat_cli.report.data import to_csv
from texstat_cli.report.outcome import Layout, View
from texstat_cli.report.views import correct as view
from texstat_cli.results import plain
from texstat_cli.results.correct import CorrectResult, Shading
from texstat_cli.settings.batch import Request
from texstat_cli.settings.correct import CorrectBatchSettings, CorrectSettings
from texstat_cli.settings.option import require

LAYOUT = Layout(
    command="correct",
    title="Shading correction",
    columns=view.COLUMNS,
    suffixes=(".tif", ".png", ".npy", ".csv"),
    result=CorrectResult,
)


def run(request: Request, settings: CorrectSettings, across: CorrectBatchSettings) -> int:
    """Correct every input, and return the exit status."""
    require(request.batch.out, "correct needs --out, the folder for the corrected images.")
    check_settings(settings, has_shading=across.fits_shading or across.field is not None)
    shading = load_field(across.field) if across.field else None
    others = OtherFiles(sources=[across.field], saved=[across.save_field])
    with open_batch(request, LAYOUT, others) as batch:
        if across.fits_shading:
            require(
                across.shared or len(batch.inputs) == 1,
                "--save-field keeps one shading. For several inputs, add --shared.",
            )
            shading = _shared_shading(batch)
            if across.save_field:
                save_field(shading, across.save_field)
        shown = vars(settings) | {"shared": across.shared, "field": across.field}
        return batch.run(CorrectTask(settings, shading), shown)


def _shared_shading(batch: Batch) -> Shading:
    """A file that cannot be read is reported when its turn comes to be corrected."""
    return fit_shading(
        replace(blocks, name=item.path)
        for item, blocks in batch.measure(shading_blocks)
        if not isinstance(blocks, Failure)
    )


@dataclass(frozen=True)
class CorrectTask:
    """`correct` on one picture, with its own shading unless one is given."""

    settings: CorrectSettings
    shading: Shading | None = None

    def run(
        self, specimen: Specimen, picture: Picture, outputs: Outputs
    ) -> tuple[CorrectResult, View]:
        """Correct the picture, write it and its figure, and describe what changed."""
        field = specimen.field
        settings = self.settings
        if picture.stored.format == "csv":
            settings = replace(settings, dtype=None)
        result, samples = flatten(specimen, picture.samples, picture.chosen, settings, self.shading)
        widened = settings.dtype is None and result.dtype != picture.samples.dtype.name
        clipping = view.clipping_warning(result, widened=widened)
        if clipping:
            outputs.warnings.append(clipping)
        if field.shape != field.frame and outputs.read.crop:
            outputs.warnings.append("the pixels outside --crop are copied unchanged.")
        is_spread = widened and result.dtype == "uint16"
        _write_image(viewable(samples, picture.stored) if is_spread else samples, picture, outputs)
        if outputs.wanted.sheets:
            _illustrate(result, replace(picture, field=field), samples, outputs)
        return result, view.describe(result, outputs.written["image"])


def _write_image(samples: Pixels, picture: Picture, outputs: Outputs) -> None:
    stored = picture.stored
    if stored.format != "csv":
        outputs.write("image", *picture_writer(samples, picture))
        return
    labels = stored.labels or [str(row + 1) for row in range(samples.shape[0])]
    rows = list(zip(labels, plain(samples[:][:, 0]), strict=True))
    outputs.write_text("image", ".csv", lambda: to_csv([stored.headings, *rows]))


def _illustrate(result: CorrectResult, picture: Picture, samples: Pixels, outputs: Outputs) -> None:
    from texstat_cli.report.sheets.correct import correct_sheet

    before = picture.field
    values, colour = grey_levels(samples, picture.chosen)
    after = replace(
        before,
        values=cropped(values, before.box),
        colour=None if colour is None else cropped(colour, before.box),
    )
    outputs.show("correct", correct_sheet(result, before, after))
