"""From a model to an image: trends, a second texture, blur, noise and grey levels."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from texstat_cli.engine.arrays import Array, Shape, as_type
from texstat_cli.methods.synth import particles, priebe, wold
from texstat_cli.methods.synth.sample import Sample
from texstat_cli.results.synth import SynthResult, Truth
from texstat_cli.settings.synth import SynthSettings, Trend
from texstat_cli.settings.textures import Texture

GENERATORS: dict[str, Callable[..., Sample]] = {
    "white": wold.white,
    "autoregressive": wold.autoregressive,
    "harmonic": wold.harmonic,
    "evanescent": wold.evanescent,
    "wold": wold.wold,
    "gaussian": wold.gaussian,
    "two-phase": wold.two_phase,
    "discs": particles.discs,
    "fibres": particles.fibres,
    "grains": particles.grains,
    "priebe": priebe.priebe,
}
# The default level and contrast: mid-grey, with room for five standard deviations either way.
GREYS = {"uint8": (128.0, 24.0), "uint16": (32768.0, 4096.0), "float32": (0.0, 1.0)}


def synthesise(settings: SynthSettings, index: int = 0) -> SynthResult:
    """Make an image: level + contrast * (texture, with its anomalies, trend, blur and noise).

    Each ingredient has its own random stream, so a trend leaves the texture under it the same.
    """
    first, second, placing, noise = np.random.default_rng((settings.seed, index)).spawn(4)
    sample = _draw(settings.texture, first, settings.shape)
    level, contrast = _grey_scale(settings)
    mean = level + contrast * sample.mean
    deviation = contrast * sample.deviation
    values = sample.standardised()
    other = values
    if settings.second:
        other = _draw(settings.second, second, settings.shape).standardised()
    anomalies = sample.anomalies
    if settings.anomalies:
        anomalies = _discs(placing, settings.shape, settings.anomalies, settings.anomaly_radius)
        values = np.where(anomalies, other, values)
    values, trend = _with_trend(values, other, settings)
    if trend is not None and settings.trend_in == "mean":
        trend = trend * deviation
    if settings.blur:
        from scipy import ndimage

        values = ndimage.gaussian_filter(values, settings.blur)
    if settings.noise:
        values = values + settings.noise * noise.standard_normal(settings.shape, np.float32)
    exact = mean + deviation * values
    image = as_type(exact, np.dtype(settings.dtype))
    clipped = 0.0 if image.dtype.kind == "f" else float(np.mean(np.abs(image - exact) > 0.5))
    truth = Truth(settings, index, mean, deviation, sample.fraction, clipped)
    return SynthResult(truth, image, trend, anomalies)


def _grey_scale(settings: SynthSettings) -> tuple[float, float]:
    level, contrast = GREYS[settings.dtype]
    if settings.level is not None:
        level = settings.level
    if settings.contrast is not None:
        contrast = settings.contrast
    return level, contrast


def _draw(texture: Texture, rng: Generator, shape: Shape) -> Sample:
    return GENERATORS[texture.model](rng, shape, **texture.parameters)


def _with_trend(values: Array, other: Array, settings: SynthSettings) -> tuple[Array, Array | None]:
    if settings.trend is None:
        return values, None
    pattern = trend_pattern(settings.trend, settings.shape)
    if settings.trend_in == "mean":
        return values + settings.drift * pattern, settings.drift * pattern
    if settings.trend_in == "contrast":
        factor = np.maximum(1 + settings.drift * pattern, 0)
        return values * factor, factor
    share = (pattern - pattern.min()) / np.ptp(pattern)
    return np.sqrt(1 - share) * values + np.sqrt(share) * other, share


def trend_pattern(kind: Trend, shape: Shape) -> Array:
    """Make a slow pattern, of mean 0 and root mean square 1.

    The ramp rises to the bottom right, as in Figures 6 and 7 of Blanc et al.
    """
    coordinates = [np.linspace(-1, 1, length, dtype=np.float32) for length in shape]
    axes = np.meshgrid(*coordinates, indexing="ij", sparse=True)
    patterns: dict[str, Callable[[], Array | int]] = {
        "ramp": lambda: sum(axes),
        "vignette": lambda: -sum(x**2 for x in axes),
        "step": lambda: axes[-1] > 0,
        "patch": lambda: np.asarray(np.exp(-8 * sum((x + 0.4) ** 2 for x in axes))),
    }
    pattern = np.broadcast_to(patterns[kind](), shape).astype(np.float32)
    return (pattern - float(pattern.mean(dtype=float))) / float(pattern.std(dtype=float))


def _discs(rng: Generator, shape: Shape, count: int, radius: float) -> Array:
    inside = np.zeros(shape, bool)
    margin = np.minimum(1.5 * radius, np.divide(shape, 2))
    for centre in rng.uniform(margin, shape - margin, (count, 2)):
        box = tuple(
            slice(max(0, int(at - radius)), min(n, int(at + radius) + 2))
            for at, n in zip(centre, shape, strict=True)
        )
        y, x = np.ogrid[box]
        inside[box] |= np.hypot(y - centre[0], x - centre[1]) <= radius
    return inside
