"""The result of `correct`, and the shading that it can keep."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from texstat_cli.results import PIXELS
from texstat_cli.results.assess import Verdict
from texstat_cli.results.shown import Shown
from texstat_cli.results.specimen import LeftOut

OwnLight = Literal["even", "separable", "assumed", "doubtful"]


@dataclass(frozen=True)
class Shading:
    """Uneven light: observed = gain * true + offset.

    Attributes
    ----------
    offset, gain : ndarray
        At nodes that span the field, and between which they are linear.
    shape : tuple of int
        The field's.
    dtype : str
        The sample type whose grey levels the offset is in.
    """

    offset: NDArray[np.float64]
    gain: NDArray[np.float64]
    shape: tuple[int, ...]
    dtype: str

    @classmethod
    def flat(cls, shape: tuple[int, ...], dtype: str) -> Shading:
        """Even light on a field of this shape and sample type."""
        nodes = (2,) * len(shape)
        return cls(np.zeros(nodes), np.ones(nodes), shape, dtype)

    @property
    def is_flat(self) -> bool:
        """Whether undoing it changes nothing."""
        return not self.offset.any() and bool((self.gain == 1).all())


@dataclass(frozen=True)
class Drift:
    """What `assess` says at its defaults.

    Attributes
    ----------
    verdict : str
        On the field as a whole.
    failed : tuple of str
        The checks that fail.
    mean, variance, structure : float or None
        Each check's drift.
    """

    verdict: Verdict
    failed: tuple[str, ...]
    mean: float | None
    variance: float | None
    structure: float | None


@dataclass(frozen=True)
class CorrectResult(Shown):
    """What `correct` did to one field.

    Attributes
    ----------
    changed : bool
        Whether anything was removed.
    dtype : str
        The output's type.
    clipped : float
        The share of the pixels that the input's type, or the one asked for, could not hold.
    before, after : Drift
        The field as it was, and as it is.
    shading : Shading or None
        The smooth shading that was removed; None for the moving window.
    brightness, gain : ndarray
        Coarse maps of all that was removed: the grey levels added to a typical pixel, and the
        factor on its contrast.
    image : ndarray or None
        The corrected pixels, from the Python function.
    light : str or None
        What was found of the field's own light. "even": none. "separable": distinct phases told it
        from the material. "assumed": a smooth gradient in the material would look the same, and
        would have gone too. "doubtful": it is mild and the material is coarse, so it was left.
        None for the moving window, and for a shading that was given.
    tile_periods : tuple of float or None, or None
        With `tiles`, the period in pixels along each axis, or None where nothing repeats.
    left_out : tuple of LeftOut
        What lay round the specimen or was drawn on it.
    """

    changed: bool
    dtype: str
    clipped: float
    before: Drift
    after: Drift
    shading: Shading | None = field(repr=False, metadata=PIXELS)
    brightness: NDArray[Any] = field(repr=False, metadata=PIXELS)
    gain: NDArray[Any] = field(repr=False, metadata=PIXELS)
    image: NDArray[Any] | None = field(default=None, repr=False, metadata=PIXELS)
    light: OwnLight | None = None
    tile_periods: tuple[float | None, ...] | None = None
    left_out: tuple[LeftOut, ...] = ()
