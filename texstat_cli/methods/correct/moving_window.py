"""The correction of Blanc et al. 2008, section V.C: take out the local mean and variance."""

from __future__ import annotations

import functools
import math

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.field import Field
from texstat_cli.engine.rows import Rows, band_height, in_chunks, whole
from texstat_cli.engine.windows import local_moments, require_window
from texstat_cli.methods.lighting.remove import Correction
from texstat_cli.settings.correct import CorrectSettings

WINDOW = 101
# The correction is read several times, so it is kept if it takes no more bytes than this.
MOST_KEPT = 2**27
# The paper's range for the rescaled variance.
RESCALED = (0.8, 1.2)
# A flat window's noise is amplified at most tenfold.
LEAST_VARIANCE = 0.01


def moving_window(field: Field, settings: CorrectSettings) -> Correction:
    """Standardise each pixel by the window about it, and restore the field's level and contrast.

    corrected = (x - local mean) sqrt(mean local variance / local variance) + mean. With
    `rescale`, x - local mean is divided by the local variance mapped on to 0.8-1.2.

    Parameters
    ----------
    field
        The pixels to correct.
    settings
        The window's side, and whether to rescale.

    Returns
    -------
    Correction

    Raises
    ------
    InputError
        If the window does not fit in the field.
    """
    side = settings.window or WINDOW
    require_window(field.shape, side)
    # A band is tall enough to be worth the half window that is read on either side of it.
    height = max(band_height(field.shape), 2 * side)
    surveyed = np.array(list(field.sweep(functools.partial(_survey, field, side), height)))
    pixels, total, variances = surveyed[:, :3].sum(0).tolist()
    level = total / pixels
    typical = variances / pixels
    extremes = (surveyed[:, 3].min(), surveyed[:, 4].max())

    def factor_and_addend(start: int, stop: int) -> Array:
        mean, variance = local_moments(field, start, stop, side)
        both = np.empty((stop - start, 2, *field.shape[1:]), mean.dtype)
        factor = both[:, 0]
        if settings.rescale:
            factor[:] = 1 / np.interp(variance, extremes, RESCALED)
        else:
            np.maximum(variance, LEAST_VARIANCE * typical, out=variance)
            np.sqrt(np.divide(typical, variance, out=variance), out=factor)
        np.subtract(level, np.multiply(mean, factor, out=mean), out=both[:, 1])
        return both

    shape = (field.shape[0], 2, *field.shape[1:])
    made = Rows(shape, np.dtype(field.working_type), factor_and_addend)
    is_small = math.prod(shape) * made.dtype.itemsize <= MOST_KEPT
    rows = whole(made) if is_small else in_chunks(made, height)

    def correction(start: int, stop: int) -> tuple[Array, Array]:
        both = rows[start:stop]
        return both[:, 0], both[:, 1]

    return correction


def _survey(field: Field, side: int, start: int, stop: int) -> tuple[float, ...]:
    """A band's pixels and their sum, and the sum, least and greatest of their local variances."""
    values, valid = field.band(start, stop)
    kept = ... if valid is None else valid
    variance = local_moments(field, start, stop, side)[1][kept]
    return (
        variance.size,
        values[kept].sum(dtype=float),
        variance.sum(dtype=float),
        variance.min(initial=np.inf),
        variance.max(initial=0),
    )
