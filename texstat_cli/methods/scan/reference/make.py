"""Make a reference from known-good images, and check that a part and its settings go with one."""

import functools
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.field import Field
from texstat_cli.engine.sampling import SAMPLED
from texstat_cli.errors import InputError
from texstat_cli.methods.prepare.specimen import Specimen
from texstat_cli.methods.scan import tiles
from texstat_cli.methods.scan.calibration import pooled
from texstat_cli.methods.scan.detectors import feature_field, texture_detector, window_detector
from texstat_cli.methods.scan.priebe.mixture import adaptive_mixture
from texstat_cli.methods.scan.reference.memory import remember
from texstat_cli.methods.scan.reference.pixels import MOST_BYTES, described, excerpt, packed
from texstat_cli.methods.scan.reference.points import Description
from texstat_cli.methods.scan.reference.whole import Traits, field_traits
from texstat_cli.results.scan import Mixture, Peaks, Reference
from texstat_cli.settings.option import require
from texstat_cli.settings.scan import ScanSettings

# Magnifications within this ratio are the same.
SAME_SCALE = 1.02
DETECTOR_SETTINGS = ("method", "feature", "window", "stride", "keep_shading")


@dataclass(frozen=True)
class GoodImage:
    """What one image gives to a reference. `peaks` are those of each map of each tile."""

    dtype: str
    pixel_size: tuple[float, ...] | None
    traits: Traits
    peaks: list[tuple[str, Peaks]]
    excerpt: dict[str, Array]
    tiles: list[Description]


def reference_from(
    over_images: Callable[[Callable[[Specimen], Any]], Iterable[Any]], settings: ScanSettings
) -> Reference:
    """Learn what known-good images look like."""
    mixture = None
    if settings.is_priebe:
        samples = list(over_images(functools.partial(_sample, settings=settings)))
        mixture = adaptive_mixture(np.concatenate(samples)) if samples else None
    else:
        texture_detector(settings)  # refuses settings that no scan could use
    images: list[GoodImage] = []
    room = MOST_BYTES
    for image in over_images(functools.partial(_measure, settings=settings, mixture=mixture)):
        problem = _mismatch(image.dtype, image.pixel_size, images[0] if images else image)
        if problem:
            raise InputError(f"the reference images do not go together: one {problem}")
        room -= image.excerpt["samples"].nbytes
        images.append(image if room >= 0 else replace(image, excerpt={}))
    if not images:
        raise InputError("the reference has no images.")
    return _combined(images, settings, mixture)


def _sample(specimen: Specimen, settings: ScanSettings) -> Array:
    return feature_field(specimen.field, settings).sample(SAMPLED // 8)


def _measure(specimen: Specimen, settings: ScanSettings, mixture: Mixture | None) -> GoodImage:
    field = specimen.field
    if field.ndim == 1:
        raise InputError("is a series, and a reference is made of images.")
    scanned = feature_field(field, settings)
    sample = scanned.sample(SAMPLED)
    if sample.min() == sample.max():
        raise InputError("is constant: there is no texture to analyse.")
    peaks = []
    if settings.is_priebe:
        detector = window_detector(scanned, settings, mixture)
        for strip in tiles.strips(field.shape, detector.reach, detector.step):
            for picture in tiles.read_strip(scanned, strip):
                peaks += detector.peaks(picture) if picture.has_texture() else []
    own = [] if settings.is_priebe else described(scanned)
    traits = field_traits(scanned)
    return GoodImage(field.depth, field.pixel_size, traits, peaks, excerpt(field), own)


def _combined(
    images: list[GoodImage], settings: ScanSettings, mixture: Mixture | None
) -> Reference:
    # Colour is a trait only if every image has it.
    shared = min(len(image.traits.values) for image in images)
    values = np.array([image.traits.values[:shared] for image in images])
    variances = np.mean([image.traits.unit_variances[:shared] for image in images], 0)
    peaks: dict[str, list[Peaks]] = {}
    for image in images:
        for name, more in image.peaks:
            peaks.setdefault(name, []).append(more)
    seen = [image.tiles for image in images]
    return Reference(
        images=len(images),
        dtype=images[0].dtype,
        pixel_size=images[0].pixel_size,
        detector={name: getattr(settings, name) for name in DETECTOR_SETTINGS},
        traits=tuple(values.mean(0).tolist()),
        between=tuple(values.std(0, ddof=len(images) > 1).tolist()),
        within=tuple(np.sqrt(variances).tolist()),
        area=float(np.mean([image.traits.area for image in images])),
        peaks={name: pooled(found) for name, found in peaks.items()},
        mixture=mixture,
        pixels=packed([image.excerpt for image in images if image.excerpt]),
        memory=remember(seen, values[:, 0].mean()) if any(seen) else None,
    )


def _mismatch(
    dtype: str, pixel_size: tuple[float, ...] | None, good: GoodImage | Reference
) -> str | None:
    if dtype != good.dtype:
        return (
            f"is {dtype}, but the reference is {good.dtype}: grey levels of another bit depth "
            "cannot be compared."
        )
    if not (pixel_size and good.pixel_size):
        return None
    own = pixel_size[-1]
    usual = good.pixel_size[-1]
    if abs(math.log(own / usual)) <= math.log(SAME_SCALE):
        return None
    return (
        f"has pixels of {own * 1e6:.4g} µm, but the reference has {usual * 1e6:.4g} µm: "
        "that is another magnification."
    )


def require_match(field: Field, reference: Reference) -> None:
    """Raise `InputError` unless a `field` has the depth and magnification of the `reference`."""
    if field.ndim == 1:
        raise InputError("is a series, and a reference is for images.")
    problem = _mismatch(field.depth, field.pixel_size, reference)
    if problem:
        raise InputError(problem)


def adopting(settings: ScanSettings, reference: Reference | None) -> ScanSettings:
    """Fill in the settings that were not given: from the reference, or else with the defaults."""
    if reference is None:
        method = settings.method or "texture"
        return replace(settings, method=method, feature=settings.feature or "grey")
    for name, value in reference.detector.items():
        asked = getattr(settings, name)
        require(
            asked in (value, getattr(ScanSettings, name)),
            f"The reference was made with {name} {value or 'at its default'}, not {asked}.",
        )
    return replace(settings, **reference.detector)
