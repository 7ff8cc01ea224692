"""A size for a grey texture, which has no phases to take intercepts of."""

import numpy as np

from texstat_cli.engine.field import Field
from texstat_cli.engine.sampling import tiles_of
from texstat_cli.methods.measure.digest import PhaseDigest, intercept_readings
from texstat_cli.methods.measure.intercepts import mean_intercepts
from texstat_cli.methods.prepare.phases.classify import Classifier, classify
from texstat_cli.methods.prepare.phases.histogram import Histogram
from texstat_cli.methods.prepare.specimen import Specimen

# The same for every field, so that it cancels from a comparison. It keeps noise from counting.
SMOOTHING = 1.4


def grain_of(specimen: Specimen) -> PhaseDigest | None:
    """Measure the mean distance between crossings of the middle grey level, in even light."""
    if specimen.field.ndim == 1:
        return None
    even = specimen.evenly_lit.trimmed()
    level = _middle_level(even)
    halves = classify(even, Classifier((level,), smoothing=SMOOTHING))
    (spacing,) = mean_intercepts(halves, [1], between_crossings=True)
    if spacing is None:
        return None
    return PhaseDigest(1, (0.5, 0.0, 1.0), None, *intercept_readings(spacing))


def _middle_level(field: Field) -> float:
    """Take m + μ3 / (2 σ²): half way between two phases, and the mean of a symmetric texture.

    The mean of an image with a few pores lies in its matrix, where only noise would cross it.
    """
    sample = tiles_of(field)
    histogram = Histogram.of(sample.everything().kept())
    mean = np.average(histogram.centres, weights=histogram.counts)
    deviations = histogram.centres - mean
    variance, third = (np.average(deviations**power, weights=histogram.counts) for power in (2, 3))
    return float(mean + third / (2 * variance or 1))
