"""`synth`: textures whose truth is known."""

from collections.abc import Iterable, Sequence
from typing import Any

from texstat_cli.methods.synth.compose import synthesise
from texstat_cli.results.synth import SynthResult
from texstat_cli.settings.shared import SampleType
from texstat_cli.settings.synth import DEFAULT_SIDE, SynthSettings, Trend, TrendIn
from texstat_cli.settings.textures import Texture


def synth(
    model: str,
    size: int | Sequence[int] = DEFAULT_SIDE,
    *,
    seed: int = SynthSettings.seed,
    index: int = 0,
    dtype: SampleType = SynthSettings.dtype,
    level: float | None = None,
    contrast: float | None = None,
    blur: float = SynthSettings.blur,
    noise: float = SynthSettings.noise,
    trend: Trend | None = None,
    trend_in: TrendIn = SynthSettings.trend_in,
    drift: float = SynthSettings.drift,
    second: Texture | str | None = None,
    anomalies: int = SynthSettings.anomalies,
    anomaly_radius: float = SynthSettings.anomaly_radius,
    **parameters: Any,
) -> SynthResult:
    """Make a seeded texture, with a trend and anomalies if they are asked for.

    Parameters
    ----------
    model
        A name that `texstat synth --help` lists.
    size
        A square's side, or an array's shape.
    seed, index
        `index` picks one of the images that `--count` makes with this seed.
    dtype
        Of the pixels.
    level, contrast
        The grey level at the middle of the texture, and its standard deviation.
    blur, noise
        Gaussian blur in pixels, and white noise in standard deviations of the texture.
    trend, trend_in, drift
        The shape of a slow trend, what follows it, and its size as `assess` reports it.
    second
        The texture of the anomalies, or the one that a trend fades to.
    anomalies, anomaly_radius
        How many discs of `second` to plant, and their radius in pixels.
    **parameters
        The model's own.

    Returns
    -------
    SynthResult
        The `image`, its `truth`, and maps of the `trend` and the `anomalies`.

    Raises
    ------
    TexstatError
        If an option is wrong, or the image would be too large.
    """
    second = Texture(second) if isinstance(second, str) else second
    shape = tuple(map(int, size)) if isinstance(size, Iterable) else (size, size)
    settings = SynthSettings.pick(locals(), texture=Texture(model, parameters), shape=shape)
    return synthesise(settings, index)
