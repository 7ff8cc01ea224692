"""A size for a grey texture, which has no phases to take intercepts of."""

from __future__ import annotations

import numpy as np

from texstat_cli.engine.field import Field
from texstat_cli.methods.lighting import estimate_lighting, remove_lighting
from texstat_cli.methods.measure.digest import PhaseDigest, intercept_readings
from texstat_cli.methods.measure.intercepts import mean_intercepts
from texstat_cli.methods.segment.classify import Classifier, classify

# The same for every field, so that it cancels from a comparison. It keeps noise from counting.
SMOOTHING = 1.4


def grain_of(field: Field) -> PhaseDigest | None:
    """Measure the mean distance between crossings of the mean grey level, in even light.

    Parameters
    ----------
    field
        Of grey levels.

    Returns
    -------
    PhaseDigest or None
        With that distance as its intercept. None for a series, or too small a field.
    """
    if field.ndim == 1:
        return None
    even = remove_lighting(field, estimate_lighting(field)).trimmed()
    level = float(np.mean(even.sample(2**20), dtype=float))
    halves = classify(even, Classifier((level,), smoothing=SMOOTHING))
    (spacing,) = mean_intercepts(halves, [1], between_crossings=True)
    if spacing is None:
        return None
    return PhaseDigest(1, (0.5, 0.0, 1.0), None, *intercept_readings(spacing))
