"""`scan` and `make_reference`: where a texture differs, from itself or from known-good parts."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from texstat_cli.api.fields import Image, PixelSize, as_specimen, as_specimens, source_of
from texstat_cli.engine.rows import Pixels, whole
from texstat_cli.methods.prepare.specimen import Specimen
from texstat_cli.methods.scan.reference.make import adopting, reference_from
from texstat_cli.methods.scan.regions import Maps
from texstat_cli.methods.scan.verdict import scan_field
from texstat_cli.results.scan import Reference, ScanResult
from texstat_cli.settings.option import require
from texstat_cli.settings.scan import Feature, Polarity, ScanMethod, ScanSettings


def scan(
    image: Image,
    *,
    mask: ArrayLike | None = None,
    pixel_size: PixelSize = None,
    no_crop: bool = False,
    alpha: float = ScanSettings.alpha,
    min_area: int = ScanSettings.min_area,
    polarity: Polarity = ScanSettings.polarity,
    reference: Reference | None = None,
    keep_shading: bool = False,
    window: int | None = None,
    method: ScanMethod | None = None,
    stride: int | None = None,
    feature: Feature | None = None,
    regions: ArrayLike | None = None,
    seed: int = ScanSettings.seed,
) -> ScanResult:
    """Find regions that differ from the rest of an image, or the changes in a series.

    Parameters
    ----------
    image
        A series, an image or a volume, grey or RGB, a path, or what `read` returned.
    mask
        Non-zero where pixels count. With a mask, no surround is sought.
    pixel_size
        In metres: one number, or one for each axis.
    no_crop
        Seek no surround, frame or scale bar.
    alpha
        The chance of a false alarm.
    min_area
        Drop regions of fewer pixels.
    polarity
        "dark" or "bright" to seek only what is darker or brighter than the rest.
    reference
        Known-good parts, from `make_reference` or `load_reference`. It brings its own settings.
    keep_shading
        Leave slow shading in the image.
    window
        The side of the window. By default several are tried.
    method
        "texture" (the default), or Priebe's "borrowed" strength or "local" likelihood.
    stride, feature
        For Priebe's methods: the step between windows, and "grey" levels or their "cv".
    regions
        For Priebe's methods: labels of the image's shape, whose regions are compared.
    seed
        Of the random numbers.

    Returns
    -------
    ScanResult
        The verdict and the regions, with the maps `score` and `labels`.

    Raises
    ------
    TexstatError
        If an option is wrong, the reference does not fit the image, or the image is constant.
    """
    settings = settings_for(ScanSettings.pick(locals()), reference, has_regions=regions is not None)
    specimen = as_specimen(image, mask=mask, pixel_size=pixel_size, no_crop=no_crop)
    labels = None if regions is None else np.asarray(regions)
    result, maps = analyse(specimen, settings, reference, labels)
    score, numbers = whole(maps.score), whole(maps.labels)
    source = source_of(image, specimen.field, Maps(score, numbers))
    return replace(result, score=score, labels=numbers, source=source)


def settings_for(
    asked: ScanSettings, reference: Reference | None, *, has_regions: bool
) -> ScanSettings:
    """Join the settings that were asked for with those that a reference brings."""
    require(
        reference is None or isinstance(reference, Reference),
        "reference comes from make_reference or load_reference.",
    )
    settings = adopting(asked, reference)
    require(not has_regions or settings.is_priebe, "regions goes with method borrowed.")
    require(
        settings.polarity == "both" or not settings.is_priebe, "polarity goes with method texture."
    )
    return settings


def analyse(
    specimen: Specimen, settings: ScanSettings, reference: Reference | None, regions: Pixels | None
) -> tuple[ScanResult, Maps]:
    """Do the work of `scan`, on a specimen. The maps are made as they are read."""
    field = specimen.field
    require(
        regions is None or regions.shape == field.shape, "regions must have the shape of the image."
    )
    result, maps = scan_field(field, settings, reference, regions)
    return replace(result, left_out=field.left_out), maps


def make_reference(
    images: Iterable[Image],
    *,
    mask: ArrayLike | None = None,
    pixel_size: PixelSize = None,
    no_crop: bool = False,
    keep_shading: bool = False,
    window: int | None = None,
    method: ScanMethod | None = None,
    stride: int | None = None,
    feature: Feature | None = None,
    seed: int = ScanSettings.seed,
) -> Reference:
    """Learn what known-good parts look like.

    Parameters
    ----------
    images
        Of good parts, taken alike.
    mask, pixel_size, no_crop, keep_shading, window, method, stride, feature
        As for `scan`, which takes the last five from the reference.
    seed
        Accepted as for `scan`. A reference does not depend on it.

    Returns
    -------
    Reference
        Pass it to `scan` or to `save_reference`.

    Raises
    ------
    TexstatError
        If an option is wrong, or the images are not of one kind.
    """
    settings = ScanSettings.pick(locals())
    fields = list(as_specimens(images, mask=mask, pixel_size=pixel_size, no_crop=no_crop))
    return reference_from(lambda measure: map(measure, fields), adopting(settings, None))
