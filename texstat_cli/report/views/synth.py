"""`synth` in words."""

from texstat_cli.report import text
from texstat_cli.report.outcome import View
from texstat_cli.results.synth import Truth

COLUMNS = ("model", "seed", "index", "mean", "standard_deviation", "fraction", "clipped")


def describe(truth: Truth) -> View:
    """Put an image's truth into words."""
    settings = truth.settings
    row = {"True mean": f"{truth.mean:g}", "Spread": text.number(truth.standard_deviation)}
    if truth.fraction is not None:
        row["Fraction"] = f"{truth.fraction:g}"
    parameters = "".join(f", {name} {value}" for name, value in settings.texture.parameters.items())
    values = (
        settings.texture.model,
        settings.seed,
        truth.index,
        truth.mean,
        truth.standard_deviation,
        truth.fraction,
        truth.clipped,
    )
    page = {
        "Model": settings.texture.model + parameters,
        "Image": f"{text.dimensions(settings.shape, None)}, {settings.dtype}",
    }
    return View(
        "passed", "made", row=row, page=page | row, data=[dict(zip(COLUMNS, values, strict=True))]
    )
