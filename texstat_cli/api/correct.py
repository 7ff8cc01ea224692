"""`correct` and `shared_field`: remove shading."""

import os
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from texstat_cli.api.fields import Image, as_specimen, as_specimens, source_of
from texstat_cli.engine.field import Field
from texstat_cli.engine.rows import whole
from texstat_cli.io.channels import grey_levels
from texstat_cli.io.npy import ends_in_colour
from texstat_cli.methods.correct.flatten import flatten, shading_blocks
from texstat_cli.methods.prepare.light.shared import fit_shading
from texstat_cli.methods.prepare.specimen import Specimen
from texstat_cli.results.correct import CorrectResult, Shading
from texstat_cli.settings.correct import CorrectMethod, CorrectSettings
from texstat_cli.settings.option import require
from texstat_cli.settings.shared import SampleType


def correct(
    image: Image,
    *,
    mask: ArrayLike | None = None,
    no_crop: bool = False,
    method: CorrectMethod = CorrectSettings.method,
    tiles: bool = False,
    window: int | None = None,
    rescale: bool = False,
    dtype: SampleType | None = None,
    field: Shading | None = None,
) -> CorrectResult:
    """Remove shading, where observed = gain * true + offset.

    Parameters
    ----------
    image
        A series, an image or a volume, grey or RGB, a path, or what `read` returned.
    mask
        Non-zero where pixels count. With a mask, no surround is sought.
    no_crop
        Seek no surround, frame or scale bar.
    method
        "auto" fits a smooth shading. "local" is the moving window of Blanc et al.
    tiles
        Also remove the shading that repeats in each tile of a stitched mosaic.
    window, rescale
        For "local": the window's side, and whether to rescale its variance as the paper does.
    dtype
        Of the output. By default the input's, or float32 if that would clip.
    field
        A shading fitted earlier, from `shared_field` or `load_field`.

    Returns
    -------
    CorrectResult
        Its `image` is a new array, of the shape of the array given or of `read`'s `values`.

    Raises
    ------
    TexstatError
        If an option is wrong, the shading does not fit, or the image is constant or segmented.
    """
    settings = CorrectSettings.pick(locals())
    require(
        field is None or isinstance(field, Shading), "field comes from shared_field or load_field."
    )
    check_settings(settings, has_shading=field is not None)
    # What is returned is the field alone, without the picture that it may have been cut from.
    observed = Specimen(
        replace(as_specimen(image, mask=mask, no_crop=no_crop).field, origin=(), frame=())
    )
    before = observed.field
    is_array = not isinstance(image, Field | str | os.PathLike)
    in_colour = is_array and ends_in_colour(np.shape(image))  # type: ignore[arg-type]
    samples = np.asarray(image) if in_colour else whole(before.values)[..., None]
    chosen = (0, 1, 2) if in_colour else (0,)
    result, corrected = flatten(observed, samples, chosen, settings, field)
    pixels = whole(corrected)
    values, colour = grey_levels(pixels, chosen)
    source = source_of(image, before, replace(before, values=values, colour=colour))
    return replace(result, image=pixels if in_colour else pixels[..., 0], source=source)


def check_settings(settings: CorrectSettings, *, has_shading: bool) -> None:
    """Raise `SettingsError` if a shading is given to a method that cannot apply one."""
    require(
        settings.method == "auto" or not has_shading,
        "method local has no shading to share, keep or apply.",
    )
    require(
        not (settings.tiles and has_shading),
        "tiles finds each mosaic's own shading, which cannot be shared, kept or given.",
    )


def shared_field(
    images: Iterable[Image], *, mask: ArrayLike | None = None, no_crop: bool = False
) -> Shading:
    """Fit one shading to images of one size: a microscope's illumination.

    Parameters
    ----------
    images
        Taken with the same lighting.
    mask, no_crop
        As for `correct`.

    Returns
    -------
    Shading
        Pass it to `correct` or to `save_field`.

    Raises
    ------
    TexstatError
        If the images differ in shape or type.
    """
    return fit_shading(map(shading_blocks, as_specimens(images, mask=mask, no_crop=no_crop)))
