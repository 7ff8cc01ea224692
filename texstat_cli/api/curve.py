"""`curve`: how block means and block variances settle with size."""

from collections.abc import Iterable
from dataclasses import replace

from numpy.typing import ArrayLike

from texstat_cli.api.fields import Image, as_specimen, source_of
from texstat_cli.methods.autocovariance import two_point_correlation
from texstat_cli.methods.curve import measure_curve
from texstat_cli.methods.prepare.specimen import Specimen
from texstat_cli.results.curve import CurveResult
from texstat_cli.settings.curve import CurveSettings, Sampling


def curve(
    image: Image,
    *,
    mask: ArrayLike | None = None,
    no_crop: bool = False,
    sides: Iterable[int] | None = None,
    sampling: Sampling = CurveSettings.sampling,
    fit: tuple[int, int] | None = None,
    predict: bool = False,
    correlation: bool = False,
    seed: int = CurveSettings.seed,
) -> CurveResult:
    """Measure the variance of block means, and of block variances, against block size.

    These are equations 19 to 21 of Blanc et al. For blocks of n pixels in a stationary texture,
    both fall as 1/n.

    Parameters
    ----------
    image
        A series, an image or a volume, grey or RGB, a path, or what `read` returned.
    mask
        Non-zero where pixels count. With a mask, no surround is sought.
    no_crop
        Seek no surround, frame or scale bar.
    sides
        Block sides in pixels. By default, from 2 to a quarter of the image.
    sampling
        Whether the blocks overlap, are disjoint, or are laid at random.
    fit
        The lowest and highest side that the slopes are fitted over.
    predict
        Add the curve that the autocovariance predicts.
    correlation
        Add the two-point correlation, averaged over directions.
    seed
        Of the random blocks.

    Returns
    -------
    CurveResult
        A point for each side, and the two slopes.

    Raises
    ------
    TexstatError
        If an option is wrong, or the image is constant or too small.
    """
    settings = CurveSettings.pick(locals(), sides=None if sides is None else tuple(map(int, sides)))
    specimen = as_specimen(image, mask=mask, no_crop=no_crop)
    return replace(analyse(specimen, settings), source=source_of(image, specimen.field))


def analyse(specimen: Specimen, settings: CurveSettings) -> CurveResult:
    """Do the work of `curve`, on a specimen."""
    field = specimen.field
    correlation = two_point_correlation(field) if settings.correlation else None
    return replace(measure_curve(field, settings), left_out=field.left_out, correlation=correlation)
