"""What `assess` and `compare` share: thresholds across a batch, and a measurement's files."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import get_args

from texstat_cli.batch.batch import Batch
from texstat_cli.batch.job import Failure
from texstat_cli.batch.outputs import Outputs
from texstat_cli.engine.field import Field
from texstat_cli.errors import InputError
from texstat_cli.io.examples import example_pairs
from texstat_cli.io.read import Picture
from texstat_cli.methods.prepare.phases.calibrate import Calibration
from texstat_cli.methods.prepare.phases.classify import LEFT_OUT
from texstat_cli.methods.prepare.phases.stages import Group, Segmented, group_of
from texstat_cli.methods.prepare.specimen import Specimen
from texstat_cli.report.data import to_csv
from texstat_cli.report.views.segmentation import cautions
from texstat_cli.results.measurement import Measurement, Profile
from texstat_cli.settings.batch import PlotFormat
from texstat_cli.settings.measure import MeasureSettings

SUFFIXES = (
    *(f".segmentation.{kind}" for kind in ("tif", "npy")),
    *(f".{name}.{kind}" for name in ("phases", "profile") for kind in get_args(PlotFormat)),
    ".profile.csv",
)


def group_in(batch: Batch, settings: MeasureSettings) -> Group:
    """Find the thresholds that a batch's fields share. One that fails is reported later."""

    def over_fields(measure: Callable[[Specimen], Calibration]) -> Iterator[Calibration]:
        return (found for _, found in batch.measure(measure) if not isinstance(found, Failure))

    return group_of(settings.threshold_rule, over_fields)


def example_files(settings: MeasureSettings) -> list[str]:
    """List the files of any examples, which no output may replace."""
    pairs = example_pairs(Path(settings.examples)) if settings.examples else []
    return [str(path) for pair in pairs for path in pair]


def refuse_slices(picture: Picture) -> None:
    """Raise `InputError` if a picture is a slice of a volume."""
    if picture.stored.sliced:
        raise InputError(
            "is a volume, whose slices are not independent fields. For its interval, drop --slices."
        )


def write(result: Measurement, field: Field, segmented: Segmented | None, outputs: Outputs) -> None:
    """Write what is wanted of a field's segmentation and profile: files, figures and pictures."""
    if segmented is not None:
        outputs.warnings += cautions(result)
        _write_segmentation(result, field, segmented, outputs)
    if result.profile is not None:
        _write_profile(result.profile, field, outputs)


def _write_segmentation(
    result: Measurement, field: Field, segmented: Segmented, outputs: Outputs
) -> None:
    if outputs.wanted.out:
        outputs.write_map(
            "segmentation", field.framed(segmented.field.values, LEFT_OUT), field.pixel_size
        )
    if outputs.wanted.sheets:
        from texstat_cli.report.sheets.measurement import segmentation_sheet

        outputs.show("phases", segmentation_sheet(result, field, segmented), "phases_plot")


def _write_profile(profile: Profile, field: Field, outputs: Outputs) -> None:
    columns = ("position", "value", "low", "high")
    rows = zip(*(getattr(profile, column) for column in columns), strict=True)
    outputs.write_text("profile", ".profile.csv", lambda: to_csv([columns, *rows]))
    if outputs.wanted.sheets:
        from texstat_cli.report.sheets.measurement import profile_sheet

        outputs.show("profile", profile_sheet(profile, field), "profile_plot")
