"""The correction of Blanc et al. 2008, section V.C: take out the local mean and variance."""

import math

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.field import Field
from texstat_cli.engine.rows import Rows, band_height, fits_memory, in_chunks, whole
from texstat_cli.engine.threads import in_threads
from texstat_cli.engine.windows import local_moments, require_window
from texstat_cli.methods.prepare.light.remove import Correction
from texstat_cli.settings.correct import CorrectSettings

WINDOW = 101
# The paper's range for the rescaled variance.
RESCALED = (0.8, 1.2)
# A flat window's noise is amplified at most tenfold.
LEAST_VARIANCE = 0.01
# The typical variance of a large field is taken from this many bands.
SCALE_BANDS = 8


def moving_window(field: Field, settings: CorrectSettings) -> Correction:
    """Standardise each pixel by the window about it, and restore the field's level and contrast.

    corrected = (x - local mean) sqrt(mean local variance / local variance) + mean. With
    `rescale`, x - local mean is divided by the local variance mapped on to 0.8-1.2.
    """
    side = settings.window or WINDOW
    require_window(field.shape, side)
    # A band is tall enough to be worth the half window that is read on either side of it.
    height = max(band_height(field.shape), 2 * side)
    level = field.mean()
    typical, *extremes = _local_variances(field, side, height, every_band=settings.rescale)

    def correction(start: int, stop: int) -> tuple[Array, Array]:
        mean, variance = local_moments(field, start, stop, side)
        if settings.rescale:
            factor = 1 / np.interp(variance, extremes, RESCALED).astype(variance.dtype)
        else:
            np.maximum(variance, LEAST_VARIANCE * typical, out=variance)
            factor = np.sqrt(np.divide(typical, variance, out=variance), out=variance)
        mean *= factor
        return factor, np.subtract(level, mean, out=mean)

    return _reused(correction, field, side, height)


def _reused(correction: Correction, field: Field, side: int, height: int) -> Correction:
    """Keep all of a small correction; and the last few bands, if the field's own are too thin."""
    shape = (field.shape[0], 2, *field.shape[1:])
    dtype = np.dtype(field.working_type)
    made = Rows(shape, dtype, lambda start, stop: np.stack(correction(start, stop), 1))
    is_small = fits_memory(made)
    if not is_small and band_height(field.shape) >= side:
        return correction
    rows = whole(in_chunks(made, height)) if is_small else in_chunks(made, height)

    def kept(start: int, stop: int) -> tuple[Array, Array]:
        both = rows[start:stop]
        return both[:, 0], both[:, 1]

    return kept


def _local_variances(field: Field, side: int, height: int, *, every_band: bool) -> list[float]:
    """Their mean, least and greatest. The mean only sets the scale, so some bands can give it."""

    def summary(span: tuple[int, int]) -> tuple[float, ...]:
        valid = field.band(*span).valid
        variance = local_moments(field, *span, side)[1][... if valid is None else valid]
        total = variance.sum(dtype=float)
        return variance.size, total, variance.min(initial=np.inf), variance.max(initial=0)

    spans = field.spans(height)
    step = 1 if every_band or field.validity() is not None else math.ceil(len(spans) / SCALE_BANDS)
    pixels, totals, lows, highs = np.array(list(in_threads(summary, spans[step // 2 :: step]))).T
    return [float(totals.sum() / pixels.sum()), float(lows.min()), float(highs.max())]
