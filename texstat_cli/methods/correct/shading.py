"""The fit that `correct` shares."""

from texstat_cli.engine.field import Field
from texstat_cli.methods.assess.verdict import assess_field
from texstat_cli.methods.lighting.fit import Blocks, _blur, _influences, _thinned, fit_shading, measure_blocks
from texstat_cli.settings import AssessSettings

__all__ = ["Blocks", "fit_shading", "measure_blocks", "phases_drift"]


def phases_drift(field: Field) -> bool:
    """Whether the histogram's peaks move. On a two-phase image this shows far sooner than in the mean."""
    values, valid = _thinned(field)
    spread = float(values[valid].std())
    shift, _ = _influences(
        (values - values[valid].mean()) / (spread or 1), valid, _blur(field, spread or 1)
    )
    found = assess_field(Field(shift, valid), AssessSettings(checks=("mean",), grey=True))
    return found.verdict == "nonstationary"
