"""Known-good images: their peaks set the thresholds, and their traits catch a part that differs all over."""

from __future__ import annotations

import functools
import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from texstat_cli.engine.arrays import Array, pool
from texstat_cli.engine.field import Field
from texstat_cli.errors import InputError
from texstat_cli.methods.distributions import any_of, f_tail
from texstat_cli.methods.scan import pieces, traits
from texstat_cli.methods.scan.detectors import detector_for, feature_field
from texstat_cli.methods.scan.mixture import adaptive_mixture
from texstat_cli.methods.scan.peaks import TRACING, find_summits
from texstat_cli.methods.scan.search import OVERVIEW, needs_overview, survey, surveys
from texstat_cli.methods.scan.texture import TextureDetector
from texstat_cli.results.scan import Mixture, Peaks, Reference
from texstat_cli.settings import ScanSettings, require

# Within an image, the traits' scatter is measured over this many blocks each way.
BLOCKS = 4
# Values from each good image for their common mixture.
SAMPLED = 4096
# Magnifications within this ratio are the same.
SAME_SCALE = 1.02
DETECTOR_SETTINGS = ("method", "feature", "window", "stride", "keep_shading")


@dataclass(frozen=True)
class Traits:
    """A field's traits, and the variance that one pixel's worth of area gives each."""

    values: Array
    unit_variances: Array
    area: float


@dataclass(frozen=True)
class GoodImage:
    dtype: str
    pixel_size: tuple[float, ...] | None
    traits: Traits
    peaks: list[tuple[str, Peaks]]


def detector_settings(settings: ScanSettings) -> dict[str, Any]:
    return {name: getattr(settings, name) for name in DETECTOR_SETTINGS}


def reference_from(
    over_images: Callable[[Callable[[Field], Any]], Iterable[Any]], settings: ScanSettings
) -> Reference:
    """`over_images` applies a function to every good image. Priebe's methods first need their common mixture."""
    mixture = None
    if settings.method != "texture" and (
        samples := list(over_images(functools.partial(_sample, settings=settings)))
    ):
        mixture = adaptive_mixture(np.concatenate(samples), settings.seed)
    return _combined(
        over_images(functools.partial(_measure, settings=settings, mixture=mixture)),
        settings,
        mixture,
    )


def _sample(field: Field, settings: ScanSettings) -> Array:
    return feature_field(field, settings).sample(SAMPLED, settings.seed)


def _measure(field: Field, settings: ScanSettings, mixture: Mixture | None) -> GoodImage:
    if field.ndim == 1:
        raise InputError("is a series, and a reference is made of images.")
    scanned = feature_field(field, settings)
    detector, peaks = detector_for(scanned, settings, mixture), []
    found = (
        ("", one)
        for strip in pieces.strips(field.shape, detector)
        for _, _, one in surveys(scanned, detector, strip)
    )
    wide = (
        [(OVERVIEW, survey(detector, pieces.overview(scanned)[0]))]
        if needs_overview(scanned, detector)
        else []
    )
    for source in (found, wide):
        for prefix, one in source:
            for departure in one.departures if one else ():
                summits = find_summits(departure)
                peaks.append(
                    (
                        prefix + departure.name,
                        Peaks(tuple(summits.heights[: TRACING + 1].tolist()), summits.area),
                    )
                )
    if not peaks:
        raise InputError("is constant: there is no texture to analyse.")
    return GoodImage(field.depth, field.pixel_size, field_traits(scanned), peaks)


def field_traits(field: Field) -> Traits:
    centre, unit, blocks = field.centre, float(field.glimpse.std(dtype=float)) or 1.0, []
    for strip in pieces.strips(field.shape, TextureDetector()):
        for piece, (values, valid) in zip(strip, pieces.read_strip(field, strip), strict=True):
            sums = traits.moments(
                values[piece.own], None if valid is None else valid[piece.own], centre, unit
            )
            blocks += list(
                pool(sums, (1, *(-(-length // BLOCKS) for length in sums.shape[1:])))
                .reshape(len(sums), -1)
                .T
            )
    areas = np.array([block[0] for block in blocks])
    full = [block for block, area in zip(blocks, areas, strict=True) if area >= areas.max() / 2]
    each = np.array([traits.traits(block, centre, unit) for block in full])
    unit_variances = each.var(0, ddof=len(full) > 1) * np.mean([block[0] for block in full])
    return Traits(
        traits.traits(np.sum(blocks, 0), centre, unit), unit_variances, float(areas.sum())
    )


def _combined(
    images: Iterable[GoodImage], settings: ScanSettings, mixture: Mixture | None
) -> Reference:
    first, seen, peaks = None, [], defaultdict[str, Peaks](lambda: Peaks((), 0))
    for image in images:
        first = first or image
        if problem := _mismatch(image.dtype, image.pixel_size, first):
            raise InputError(f"the reference images do not go together: one {problem}")
        seen.append(image.traits)
        for name, more in image.peaks:
            peaks[name] = Peaks(
                tuple(sorted(peaks[name].heights + more.heights, reverse=True)[: TRACING + 1]),
                peaks[name].area + more.area,
            )
    if first is None:
        raise InputError("the reference has no images.")
    values = np.array([image.values for image in seen])
    between, within = (
        values.std(0, ddof=len(seen) > 1),
        np.sqrt(np.mean([image.unit_variances for image in seen], 0)),
    )
    typical, between, within = (tuple(row.tolist()) for row in (values.mean(0), between, within))
    area = float(np.mean([image.area for image in seen]))
    return Reference(
        len(seen),
        first.dtype,
        first.pixel_size,
        detector_settings(settings),
        typical,
        between,
        within,
        area,
        dict(peaks),
        mixture,
    )


def _mismatch(
    dtype: str, pixel_size: tuple[float, ...] | None, good: GoodImage | Reference
) -> str | None:
    if dtype != good.dtype:
        return f"is {dtype}, but the reference is {good.dtype}: grey levels of another bit depth cannot be compared."
    if (
        pixel_size
        and good.pixel_size
        and abs(math.log(pixel_size[-1] / good.pixel_size[-1])) > math.log(SAME_SCALE)
    ):
        sizes = (f"{size[-1] * 1e6:.4g} µm" for size in (pixel_size, good.pixel_size))
        return "has pixels of {}, but the reference has {}: that is another magnification.".format(
            *sizes
        )
    return None


def require_match(field: Field, reference: Reference) -> None:
    if field.ndim == 1:
        raise InputError("is a series, and a reference is for images.")
    if problem := _mismatch(field.depth, field.pixel_size, reference):
        raise InputError(problem)


def adopting(settings: ScanSettings, reference: Reference | None) -> ScanSettings:
    """A saved reference brings its detector's settings. Others may not be asked for."""
    if reference is None:
        return settings
    for name, value in reference.detector.items():
        asked = getattr(settings, name)
        require(
            asked in (value, getattr(ScanSettings, name)),
            f"The reference was made with {name} {value or 'at its default'}, not {asked}.",
        )
    return replace(settings, **reference.detector)


def compare_whole(field: Field, reference: Reference) -> tuple[float, tuple[str, ...]]:
    """The p-value of the whole field's being like the good images, and how it differs."""
    own, count = field_traits(field), reference.images
    within, between = np.square(reference.within), np.square(reference.between)
    # Good images may differ by more than their texture explains, as the lighting does from shot to shot.
    extra = np.maximum(between - within / reference.area, 0)
    variances = (
        extra * (1 + 1 / count) + within * (1 / own.area + 1 / (count * reference.area)) + 1e-24
    )
    from_blocks = 1 - extra * (1 + 1 / count) / variances
    freedom = 1 / (
        from_blocks**2 / (count * (BLOCKS**2 - 1)) + (1 - from_blocks) ** 2 / max(count - 1, 1)
    )
    changes = (own.values - reference.traits) / np.sqrt(variances)
    tails = np.array(
        [f_tail(change**2, 1, df) for change, df in zip(changes, freedom, strict=True)]
    )
    sizes = (own.values - reference.traits) / traits.CLEAR
    sizes[traits.BRIGHTNESS] /= math.exp(reference.traits[traits.CONTRAST])
    return any_of(float(tails.min()), len(tails)), traits.words_for(
        sizes * (tails <= max(tails.min(), 1e-3))
    )
