"""The autocovariance by FFT, and the curve that it predicts (Blanc et al. 2008, equation 5)."""

import functools
import math
from collections.abc import Callable, Sequence

import numpy as np

from texstat_cli.engine.arrays import Array, Shape, outer, transform
from texstat_cli.engine.cells import summarise
from texstat_cli.engine.field import Field
from texstat_cli.engine.labels import labels_of
from texstat_cli.engine.rows import BAND_PIXELS, band_height, spans
from texstat_cli.engine.threads import in_threads
from texstat_cli.errors import InputError
from texstat_cli.methods.labels import phase_field, phase_name
from texstat_cli.results.curve import Correlation

# The transform of the whole field is held in single precision: about 400 MiB at this size.
MOST_PIXELS = 2**26
# A lag with less than this share of the pixels for pairs has none, within that precision.
FEWEST_PAIRS = 1e-5


def predicted_variances(field: Field, sides: Sequence[int]) -> list[float | None]:
    """Predict the variance of a block's mean: the sum of C(h) Π (s - |h_i|) / s² over lags h."""
    reach = max(sides) - 1
    covariance = autocovariance(field, reach)
    distance = np.abs(np.arange(-reach, reach + 1))

    def predict(side: int) -> float:
        weights = np.maximum(side - distance, 0) / side**2
        # As C(-h) = C(h), each positive lag along the first axis stands for two.
        folded = weights[reach : reach + side] * np.where(np.arange(side) > 0, 2, 1)
        matrices = [folded[None], *[weights[None]] * (field.ndim - 1)]
        return float(transform(covariance[:side], matrices).item())

    return [predict(side) for side in sides]


def require_transformable(field: Field) -> None:
    """Refuse a field that is too large to transform whole."""
    if field.size > MOST_PIXELS:
        raise InputError(
            f"has over {MOST_PIXELS:,} pixels: too many for --predict or --correlation. Choose a "
            "part with --crop."
        )


def autocovariance(field: Field, reach: int) -> Array:
    """Estimate C(h), the mean of (x(p) - m) (x(p + h) - m) over all pairs of valid pixels."""
    require_transformable(field)
    count, total, squares = (float(part.sum()) for part in summarise(field, constant=True).sums)
    mean = total / count
    scale = math.sqrt(squares / count) or 1.0

    def deviations(start: int, stop: int) -> Array:
        values, valid = field.centred(start, stop)
        values -= mean
        values /= scale
        return values if valid is None else values * valid

    products = _lagged_products(deviations, field.shape, reach)
    products *= scale**2
    if count == field.size:
        distance = np.abs(np.arange(-reach, reach + 1))
        first, *others = (length - distance for length in field.shape)
        products /= outer([first[reach:], *others])
        return products
    pairs = _lagged_products(lambda *span: field.band(*span).known, field.shape, reach)
    pairs[pairs < max(0.5, FEWEST_PAIRS * count)] = np.inf
    products /= pairs
    return products


def _lagged_products(read: Callable[[int, int], Array], shape: Shape, reach: int) -> Array:
    """Sum x(p) x(p + h) over p, as the inverse transform of the power (Wiener and Khinchin).

    The rows are transformed first, and then their columns in place, so that only one padded copy
    is ever held.
    """
    from scipy import fft

    rows, *sizes = (fft.next_fast_len(length + reach, real=True) for length in shape)
    if len(shape) == 1:
        power = np.abs(fft.rfft(read(0, shape[0]).astype(float), rows)) ** 2
        return np.asarray(fft.irfft(power, rows)[: reach + 1])
    spectrum = np.empty((shape[0], *sizes[:-1], sizes[-1] // 2 + 1), np.complex64)
    columns = spectrum.reshape(shape[0], -1)
    lags = np.ix_(*[np.arange(-reach, reach + 1)] * len(sizes))
    products = np.empty((reach + 1, *[2 * reach + 1] * len(sizes)))

    def transform_rows(span: tuple[int, int]) -> None:
        spectrum[slice(*span)] = fft.rfftn(read(*span).astype(np.float32), sizes)

    def correlate_columns(span: tuple[int, int]) -> None:
        whole = fft.fft(columns[:, slice(*span)], rows, axis=0)
        power = whole.real**2 + whole.imag**2
        columns[: reach + 1, slice(*span)] = fft.ihfft(power, axis=0)[: reach + 1]

    def restore_rows(span: tuple[int, int]) -> None:
        restored = fft.irfftn(spectrum[slice(*span)].astype(complex), sizes)
        products[slice(*span)] = restored[(slice(None), *lags)]

    height = band_height(shape)
    list(in_threads(transform_rows, spans(shape[0], height)))
    list(in_threads(correlate_columns, spans(columns.shape[1], math.ceil(BAND_PIXELS / rows))))
    list(in_threads(restore_rows, spans(reach + 1, height)))
    return products


def two_point_correlation(field: Field) -> Correlation:
    """Reach a quarter of the field. Of phases, give the rarest's, and each one's probability."""
    require_transformable(field)
    field = field.trimmed()
    reach = max(1, min(field.shape) // 4)
    # Lags are in pixels along x, whatever the other sides of a voxel.
    sizes = np.divide(field.pixel_size, field.pixel_size[-1]) if field.pixel_size else 1
    lags = [np.arange(reach + 1), *[np.arange(-reach, reach + 1)] * (field.ndim - 1)]
    steps = zip(np.ix_(*lags), np.broadcast_to(sizes, field.ndim), strict=True)
    radii = np.sqrt(functools.reduce(np.add, ((lag * size) ** 2 for lag, size in steps)))
    rings = np.rint(radii).astype(np.intp).ravel()
    counts = np.bincount(rings)
    whole_rings = np.flatnonzero(counts[: int(reach * np.min(sizes)) + 1])

    def averaged(grid: Array) -> Array:
        return np.asarray(np.bincount(rings, grid.ravel())[whole_rings] / counts[whole_rings])

    lag = averaged(radii)
    labels = labels_of(field)
    probabilities = {}
    if labels is None:
        covariance = averaged(autocovariance(field, reach))
    else:
        phases = [phase_field(field, label) for label in labels]
        fractions = [phase.mean() for phase in phases]
        # Of two phases, each has the other's covariance.
        measured = phases[:1] if len(phases) == 2 else phases
        covariances = [averaged(autocovariance(phase, reach)) for phase in measured]
        for index, (label, fraction) in enumerate(zip(labels, fractions, strict=True)):
            both = covariances[index % len(measured)] + fraction**2
            probabilities[phase_name(field, label)] = tuple(both.tolist())
        covariance = covariances[int(np.argmin(fractions)) % len(measured)]
    return Correlation(
        lag=tuple(lag.tolist()),
        value=tuple((covariance / (covariance[0] or 1)).tolist()),
        physical_lag=tuple((lag * field.pixel_size[-1]).tolist()) if field.pixel_size else None,
        probabilities=probabilities or None,
    )
