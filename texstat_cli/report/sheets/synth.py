"""What `synth` shows: the image, with its planted anomalies outlined."""

from dataclasses import replace

from texstat_cli.engine.field import Field
from texstat_cli.engine.preview import block_maxima
from texstat_cli.report.sheets.panels import RED, Entry, Sheet
from texstat_cli.report.sheets.photos import PHOTO_SIDE, photo, picture
from texstat_cli.report.sheets.scan import outlines_of
from texstat_cli.report.sheets.sections import Section
from texstat_cli.results.synth import SynthResult


def synth_sheet(result: SynthResult) -> Sheet:
    """Show a test texture."""
    field = Field(result.image)
    model = result.truth.settings.texture.model
    if result.anomalies is None or field.ndim == 1:
        return Sheet(model, [picture(field)])
    section = Section(field, 0, int(result.anomalies.sum((-2, -1)).argmax()))
    outlines = outlines_of(block_maxima(section.cut(result.anomalies), PHOTO_SIDE))
    legend = [Entry("planted anomalies", RED, "—")]
    return Sheet(model, [replace(photo(section, "Image"), outlines=outlines, legend=legend)])
