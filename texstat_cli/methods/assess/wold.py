"""Which parts of the Wold decomposition a texture has (Blanc et al. 2008, section III).

In the periodogram a harmonic is a point, an evanescent part is a line, and the rest is stochastic.
"""

import math
from collections.abc import Iterable

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from texstat_cli.engine.arrays import NEGLIGIBLE, TINY, Array, Shape, cube_side, outer
from texstat_cli.engine.boxes import central_box, whole_box
from texstat_cli.engine.field import Field
from texstat_cli.engine.rows import LARGE_FIELD
from texstat_cli.results.assess import Component

# The background is the median over blocks of about this many frequencies.
BACKGROUND = 256
# Times the background. Chance gives a peak once in 1e10 frequencies, and a raised one once in 400.
PEAK = 25.0
RAISED = 6.0
# Half the width of a Hann window's main lobe, in frequencies, with a margin.
LOBE = 3
# A line has at least this many raised frequencies, and this many times the power beside it.
FEWEST_ON_LINE = 40
LINE_CONTRAST = 4.0
# Only so many of the most raised frequencies vote for a line.
MOST_VOTERS = 4000
MOST_HARMONICS = 12
MOST_LINES = 3
# The least share of the variance that is reported. A line needs more, as a strong one has faint
# echoes where an oblique wave is sampled on the pixels.
LEAST_SHARE = 0.005
LEAST_LINE_SHARE = 0.02


def diagnose(field: Field) -> tuple[Component, ...]:
    """Find the points and the lines of a field's periodogram."""
    power = _periodogram(field)
    background = _background(power)
    frequencies = np.array(np.meshgrid(*map(np.fft.fftfreq, power.shape), indexing="ij"))
    found = _harmonics(power, background, frequencies)
    if field.ndim == 2:
        found += _lines(power, background, frequencies)
    found = [part for part in found if part.share >= LEAST_SHARE]
    found.sort(key=lambda part: -part.share)
    rest = max(0.0, 1 - sum(part.share for part in found))
    return Component("stochastic", rest), *found


def _periodogram(field: Field) -> Array:
    """Take the windowed power, summing to 1, without the slowest frequencies, which are drift."""
    field = field.crop(
        central_box(field.shape, [cube_side(LARGE_FIELD / 4, field.ndim)] * field.ndim)
    )
    values, valid = field.centred(0, field.shape[0], np.float64)
    window = outer(np.hanning(length + 2)[1:-1] for length in field.shape)
    if valid is not None:
        window = window * valid
    mean = (values * window).sum() / max(window.sum(), NEGLIGIBLE)
    power = np.abs(np.fft.fftn((values - mean) * window)) ** 2
    power[_around((0,) * field.ndim, power.shape, LOBE - 1)] = 0
    return np.asarray(power / max(power.sum(), TINY))


def _around(centre: Iterable[int], shape: Shape, reach: int) -> tuple[Array, ...]:
    steps = np.arange(-reach, reach + 1)
    return np.ix_(*((at + steps)[:n] % n for at, n in zip(centre, shape, strict=True)))


def _background(power: Array) -> Array:
    """Take the median of each block of frequencies, and interpolate its logarithm."""
    from scipy import ndimage

    side = min(cube_side(BACKGROUND, power.ndim), *power.shape)
    wrapped = np.pad(power, [(0, -length % side) for length in power.shape], "wrap")
    blocks = sliding_window_view(wrapped, (side,) * power.ndim)[(np.s_[::side],) * power.ndim]
    medians = np.median(blocks, tuple(range(-power.ndim, 0))) / math.log(2)
    logs = np.log(medians + 1e-6 / power.size)
    smooth = ndimage.zoom(logs, side, order=1, mode="grid-wrap", grid_mode=True)
    return np.asarray(np.exp(smooth[whole_box(power.shape)]))


def _harmonics(power: Array, background: Array, frequencies: Array) -> list[Component]:
    """Find the isolated peaks, and take them out of `power`."""
    found: list[Component] = []
    untried = power > PEAK * background
    reach = 4 * LOBE
    ring = np.abs(np.indices((2 * reach + 1,) * power.ndim) - reach).max(0) > LOBE
    for _ in range(8 * MOST_HARMONICS):
        if len(found) == MOST_HARMONICS or not untried.any() or min(power.shape) <= 2 * reach:
            break
        peak = tuple(map(int, np.unravel_index(np.argmax(power * untried), power.shape)))
        lobe, mirror = (
            _around(at, power.shape, LOBE) for at in (peak, tuple(-index for index in peak))
        )
        untried[lobe] = untried[mirror] = False
        # On a line, frequencies a little way off are about as high. Its mirror does not count.
        others = power.copy()
        others[mirror] = 0
        beside = np.sort(others[_around(peak, power.shape, reach)][ring])[-reach:].mean()
        if power[peak] < PEAK / 2 * beside:
            continue
        excess = np.maximum(power[lobe] - background[lobe], 0)
        offsets = [np.average(axis - LOBE, weights=excess) for axis in np.indices(excess.shape)]
        wave = list(np.moveaxis(frequencies, 0, -1)[peak] + np.divide(offsets, power.shape))
        before = power.sum()
        power[lobe], power[mirror] = background[lobe], background[mirror]
        share = float(before - power.sum())
        found.append(Component("harmonic", share, 1 / math.hypot(*wave), _direction(wave)))
    return found


def _lines(power: Array, background: Array, frequencies: Array) -> list[Component]:
    """Find the lines of raised power, and take them out of `power`."""
    found = []
    size = min(power.shape)
    for _ in range(MOST_LINES):
        raised = power > RAISED * background
        strongest = np.argsort(-(power / background)[raised])[:MOST_VOTERS]
        if len(strongest) < FEWEST_ON_LINE:
            break
        points = frequencies[:, raised][:, strongest]
        normal, distance, length = _strongest_line(points, power[raised][strongest], size)
        offsets = np.abs(np.abs(np.tensordot(normal, frequencies, 1)) - distance) * size
        line = offsets < LOBE
        # The fan of a merely elongated texture is as high beside the line as on it.
        beside = (offsets < 3 * LOBE) & ~line
        sharp = power[line].mean() > LINE_CONTRAST * power[beside].mean()
        long = raised[line].sum() >= FEWEST_ON_LINE and length * size >= 4 * LOBE
        share = float((power - background)[line].sum())
        if not (sharp and long) or share < LEAST_LINE_SHARE:
            break
        period = 1 / distance if distance else None
        found.append(Component("evanescent", share, period, _direction(list(normal))))
        power[line] = background[line]
    return found


def _strongest_line(points: Array, weights: Array, size: int) -> tuple[Array, float, float]:
    """Find a line by Hough's transform: its normal, its distance from 0, and its spread along it.

    A line and its mirror image have one distance from 0, and so vote together.
    """
    angles = np.radians(np.arange(0, 180, 0.5))
    normals = np.column_stack([np.sin(angles), np.cos(angles)])
    distances = np.abs(normals @ points) * size
    counts = [np.bincount(row.astype(int), np.sqrt(weights), size) for row in distances]
    votes = np.array([np.convolve(row, [1, 1, 1], "same") for row in counts])
    angle, offset = np.unravel_index(votes.argmax(), votes.shape)
    near = np.abs(distances[angle] - offset - 0.5) < LOBE
    through_zero = offset < LOBE
    points = points[:, near]
    if not through_zero:
        points = points * np.sign(normals[angle] @ points)
    spreads, axes = np.linalg.eigh(np.cov(points, aweights=np.sqrt(weights[near])))
    normal = axes[:, 0]
    distance = 0.0 if through_zero else abs(float(normal @ np.average(points, 1, weights[near])))
    return normal, distance, math.sqrt(max(spreads[1], 0))


def _direction(wave: list[float]) -> float | None:
    return round(math.degrees(math.atan2(-wave[0], wave[1])), 1) % 180 if len(wave) == 2 else None
