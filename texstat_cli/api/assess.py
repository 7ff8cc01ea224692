"""`assess` and `pool`: the verdict, and the measurement with its interval."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from numpy.typing import ArrayLike

from texstat_cli.api.fields import Image, PixelSize, as_field
from texstat_cli.engine.field import Field
from texstat_cli.methods.assess.pool import Digest, pool_fields
from texstat_cli.methods.assess.verdict import assess_field
from texstat_cli.results.assess import AssessResult
from texstat_cli.results.pool import PoolResult
from texstat_cli.settings.assess import CHECKS, AssessSettings, CheckName, Rule, Threshold


def assess(
    image: Image,
    *,
    mask: ArrayLike | None = None,
    pixel_size: PixelSize = None,
    no_crop: bool = False,
    alpha: float = AssessSettings.alpha,
    tolerance: float | Mapping[str, float] | None = None,
    checks: CheckName | Iterable[CheckName] = AssessSettings.checks,
    rule: Rule = AssessSettings.rule,
    fit: tuple[int, int] | None = None,
    threshold: Threshold | None = None,
    phase: float | None = None,
    grey: bool = False,
    precision: float | None = None,
    diagnose: bool = False,
) -> AssessResult:
    """Test whether an image is stationary, and measure its mean or its phase fractions.

    Parameters
    ----------
    image
        A series, an image or a volume, grey or RGB, or what `read` returned.
    mask
        Non-zero where pixels count. With a mask, no surround is sought.
    pixel_size
        In metres: one number, or one for each axis.
    no_crop
        Seek no surround, frame or scale bar.
    alpha
        The chance of a false alarm.
    tolerance
        The drift that is acceptable, for all checks or by check. 0 is the pure test. By default
        a check fails only on drift that would change a measurement.
    checks
        Any of "mean", "variance" and "structure".
    rule
        The calibrated "test", or the "slope" rule of Blanc et al.
    fit
        The lowest and highest block side that slopes are fitted over.
    threshold
        Segment first, at this level or at Otsu's.
    phase
        Judge and measure only the phase with this label.
    grey
        Read an image with few levels as grey, not as labels.
    precision
        Say how much to image for this relative precision, such as 0.02.
    diagnose
        Name the stochastic, harmonic and evanescent components.

    Returns
    -------
    AssessResult
        The verdict, each check, and the estimates with their 95% intervals.

    Raises
    ------
    TexstatError
        If an option is wrong, or the image is constant or too small.
    """
    if tolerance is not None and not isinstance(tolerance, Mapping):
        tolerance = dict.fromkeys(map(str, CHECKS), tolerance)
    settings = AssessSettings(
        alpha=alpha,
        tolerance=tolerance,
        checks=(checks,) if isinstance(checks, str) else tuple(checks),
        rule=rule,
        fit=fit,
        threshold=threshold,
        phase=phase,
        grey=grey,
        precision=precision,
        diagnose=diagnose,
    )
    return analyse(as_field(image, mask=mask, pixel_size=pixel_size, no_crop=no_crop), settings)


def analyse(field: Field, settings: AssessSettings) -> AssessResult:
    """Do the work of `assess`, on a field from `as_field`."""
    return replace(assess_field(field, settings), left_out=field.left_out)


def pool(
    results: Mapping[str, AssessResult] | Iterable[AssessResult],
    *,
    alpha: float = AssessSettings.alpha,
    precision: float | None = None,
) -> PoolResult:
    """Combine fields of one specimen.

    Parameters
    ----------
    results
        From `assess`. Outliers are named by a mapping's keys, or else by their positions.
    alpha
        The chance of calling fields inconsistent when they are not.
    precision
        Say how many fields give this relative precision, such as 0.02.

    Returns
    -------
    PoolResult
        The combined estimates, and whether the fields agree.

    Raises
    ------
    TexstatError
        If there are fewer than two results, or they are not of one kind.
    """
    named = results.items() if isinstance(results, Mapping) else enumerate(results)
    digests = [Digest.of(str(name), result) for name, result in named]
    return combine(digests, AssessSettings(alpha=alpha, precision=precision))


def combine(digests: Sequence[Digest], settings: AssessSettings) -> PoolResult:
    """Do the work of `pool`, on what a batch keeps of each result."""
    return pool_fields(digests, settings.alpha, settings.precision)
