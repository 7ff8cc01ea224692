"""The commands as functions on arrays. Options have the names and meanings of the command line's.

Every function takes a series, an image or a volume. `mask` is non-zero where pixels count, NaN pixels are
left out, and `pixel_size` is in metres, one number or one for each axis. A bad call raises `TexstatError`.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from texstat_cli.engine.field import Field
from texstat_cli.engine.rows import mapped, whole
from texstat_cli.errors import InputError
from texstat_cli.methods.assess.pool import Digest, pool_fields
from texstat_cli.methods.assess.verdict import assess_field
from texstat_cli.methods.correct.flatten import flatten, shading_blocks
from texstat_cli.methods.correct.shading import fit_shading
from texstat_cli.methods.curve import measure_curve
from texstat_cli.models import SynthSettings, Texture, Trend, TrendIn
from texstat_cli.results.assess import AssessResult, PoolResult
from texstat_cli.results.correct import CorrectResult, Shading
from texstat_cli.results.curve import CurveResult
from texstat_cli.results.scan import Reference, ScanResult
from texstat_cli.results.synth import SynthResult
from texstat_cli.settings import (
    ALPHA,
    CHECKS,
    AssessSettings,
    CheckName,
    CorrectMethod,
    CorrectSettings,
    CurveSettings,
    Feature,
    ReadSettings,
    Rule,
    SampleType,
    Sampling,
    ScanMethod,
    ScanSettings,
    require,
)

Image: TypeAlias = ArrayLike | Field
PixelSize: TypeAlias = float | Sequence[float] | None


def read(
    path: str | os.PathLike[str],
    *,
    channel: str | int | None = None,
    column: str | int | None = None,
    no_crop: bool = False,
) -> Field:
    """A file as the commands read it: in grey levels, without its data bar, with its pixel size.

    Pass the result to any function here. Its `values` are the array. Warnings go to `warnings.warn`.
    """
    import warnings

    from texstat_cli.io.read import open_pictures

    channel, column = (None if choice is None else str(choice) for choice in (channel, column))
    settings = ReadSettings(channel=channel, column=column, no_crop=no_crop)
    with open_pictures(Path(path), settings) as loaders:
        if None not in loaders:
            raise InputError(
                f"is a time series of {len(loaders)} pictures. Load it with tifffile, and pass each one."
            )
        picture = loaders[None]()
        for warning in picture.warnings:
            warnings.warn(f"{path}: {warning}", stacklevel=2)
        field = picture.field
        return replace(
            field,
            values=whole(field.values),
            mask=None if field.mask is None else whole(field.mask),
        )


def curve(
    image: Image,
    *,
    mask: ArrayLike | None = None,
    sides: Iterable[int] | None = None,
    sampling: Sampling = "overlapping",
    fit: tuple[int, int] | None = None,
    predict: bool = False,
    seed: int = 0,
) -> CurveResult:
    """The variance of block means and of block variances against block size (Blanc et al., equations 19-21)."""
    settings = CurveSettings(
        None if sides is None else tuple(map(int, sides)), sampling, fit, predict, seed
    )
    return measure_curve(_field(image, mask), settings)


def assess(
    image: Image,
    *,
    mask: ArrayLike | None = None,
    pixel_size: PixelSize = None,
    alpha: float = ALPHA,
    tolerance: float | Mapping[str, float] = 0.0,
    checks: CheckName | Iterable[CheckName] = CHECKS,
    rule: Rule = "test",
    fit: tuple[int, int] | None = None,
    threshold: float | Literal["otsu"] | None = None,
    phase: float | None = None,
    grey: bool = False,
    precision: float | None = None,
    diagnose: bool = False,
) -> AssessResult:
    """Whether the mean, variance and structure are stationary, and the mean or phase fractions with intervals."""
    tolerances = (
        tolerance if isinstance(tolerance, Mapping) else dict.fromkeys(map(str, CHECKS), tolerance)
    )
    names = (checks,) if isinstance(checks, str) else tuple(checks)
    settings = AssessSettings(
        alpha, tolerances, names, rule, fit, threshold, phase, grey, precision, diagnose
    )
    return assess_field(_field(image, mask, pixel_size), settings)


def pool(
    results: Mapping[str, AssessResult] | Iterable[AssessResult],
    *,
    alpha: float = ALPHA,
    precision: float | None = None,
) -> PoolResult:
    """Combine fields of one specimen. Outliers are named by the mapping's keys, or by their positions."""
    settings = AssessSettings(alpha=alpha, precision=precision)
    named = results.items() if isinstance(results, Mapping) else enumerate(results)
    return pool_fields(
        [Digest.of(str(name), result) for name, result in named], settings.alpha, settings.precision
    )


def scan(
    image: Image,
    *,
    mask: ArrayLike | None = None,
    pixel_size: PixelSize = None,
    alpha: float = ALPHA,
    min_area: int = 0,
    reference: Reference | None = None,
    keep_shading: bool = False,
    window: int | None = None,
    method: ScanMethod = "texture",
    stride: int | None = None,
    feature: Feature = "grey",
    regions: ArrayLike | None = None,
    seed: int = 0,
) -> ScanResult:
    """Regions that differ from the rest or from a `reference`, with their maps; or a series' changepoint."""
    from texstat_cli.methods.scan.reference import adopting
    from texstat_cli.methods.scan.verdict import scan_field

    require(
        reference is None or isinstance(reference, Reference),
        "reference comes from make_reference or load_reference.",
    )
    settings = adopting(
        ScanSettings(alpha, method, feature, window, stride, min_area, keep_shading, seed),
        reference,
    )
    field, labels = (
        _field(image, mask, pixel_size),
        None if regions is None else np.asarray(regions),
    )
    require(labels is None or settings.method != "texture", "regions goes with method borrowed.")
    require(
        labels is None or labels.shape == field.shape, "regions must have the shape of the image."
    )
    result, maps = scan_field(field, settings, reference, labels)
    return replace(result, score=whole(maps.score), labels=whole(maps.labels))


def make_reference(
    images: Iterable[Image],
    *,
    mask: ArrayLike | None = None,
    pixel_size: PixelSize = None,
    keep_shading: bool = False,
    window: int | None = None,
    method: ScanMethod = "texture",
    stride: int | None = None,
    feature: Feature = "grey",
    seed: int = 0,
) -> Reference:
    """What known-good images look like. Pass it to `scan`, which then takes these settings from it."""
    from texstat_cli.methods.scan.reference import reference_from

    fields = [_field(image, mask, pixel_size) for image in _several(images)]
    return reference_from(
        lambda measure: map(measure, fields),
        ScanSettings(ALPHA, method, feature, window, stride, 0, keep_shading, seed),
    )


def correct(
    image: Image,
    *,
    mask: ArrayLike | None = None,
    method: CorrectMethod = "auto",
    window: int | None = None,
    rescale: bool = False,
    dtype: SampleType | None = None,
    field: Shading | None = None,
) -> CorrectResult:
    """Remove shading. The result's `image` is a new array; `field` applies a shading fitted earlier."""
    require(
        field is None or isinstance(field, Shading), "field comes from shared_field or load_field."
    )
    require(field is None or method == "auto", "method local takes no field.")
    observed = _field(image, mask)
    samples = mapped(observed.values, lambda band: band[..., None])
    result, corrected = flatten(
        replace(observed, origin=(), frame=()),
        samples,
        (0,),
        CorrectSettings(method, window, rescale, dtype),
        field,
    )
    return replace(result, image=whole(corrected)[..., 0])


def shared_field(images: Iterable[Image], *, mask: ArrayLike | None = None) -> Shading:
    """One shading field for images of one size: a microscope's illumination. Pass it to `correct`."""
    return fit_shading(shading_blocks(_field(image, mask)) for image in _several(images))


def synth(
    model: str,
    size: int | Sequence[int] = 512,
    *,
    seed: int = 0,
    index: int = 0,
    dtype: SampleType = SynthSettings.dtype,
    level: float | None = None,
    contrast: float | None = None,
    blur: float = 0.0,
    noise: float = 0.0,
    trend: Trend | None = None,
    trend_in: TrendIn = SynthSettings.trend_in,
    drift: float = SynthSettings.drift,
    second: Texture | str | None = None,
    anomalies: int = 0,
    anomaly_radius: float = SynthSettings.anomaly_radius,
    **parameters: Any,
) -> SynthResult:
    """A texture with its truth. `size` is a square's side or an array's shape; `parameters` are the model's.

    `index` picks one of the images that `--count` makes with this seed.
    """
    from texstat_cli.methods.synth.compose import synthesise

    shape = tuple(map(int, size)) if isinstance(size, Iterable) else (size, size)
    texture, second = (
        Texture(model, parameters),
        Texture(second) if isinstance(second, str) else second,
    )
    settings = SynthSettings(
        texture,
        shape,
        dtype,
        seed,
        level,
        contrast,
        blur,
        noise,
        trend,
        trend_in,
        drift,
        second,
        anomalies,
        anomaly_radius,
    )
    return synthesise(settings, index)


def _several(images: Iterable[Image]) -> Iterable[Image]:
    require(getattr(images, "ndim", 3) > 2, "images must be a list of images, not one image.")
    return images


def _field(image: Image, mask: ArrayLike | None, pixel_size: PixelSize = None) -> Field:
    if isinstance(image, str | os.PathLike):
        raise InputError("is a path, not an array. Open it with texstat_cli.read.")
    if not isinstance(image, Field):
        hidden = (
            np.ma.getmaskarray(image)
            if hasattr(image, "mask") and isinstance(image, np.ma.MaskedArray)
            else None
        )
        image = Field(np.asarray(image), None if hidden is None else ~hidden)
        if image.ndim == 3 and image.shape[-1] in (3, 4):
            raise InputError(
                "looks like a colour image. Pass one channel, or open the file with texstat_cli.read."
            )
    if mask is not None:
        masked = replace(image, mask=np.nan_to_num(np.asarray(mask)) != 0)
        image = (
            masked
            if image.mask is None or masked.mask is None
            else replace(image, mask=whole(masked.mask) & whole(image.mask))
        )
    if pixel_size is not None:
        sizes = (
            tuple(map(float, pixel_size))
            if isinstance(pixel_size, Iterable)
            else (float(pixel_size),) * image.ndim
        )
        require(min(sizes) > 0, "pixel_size must be positive.")
        image = replace(image, pixel_size=sizes)
    return image
