"""Carry a field's correction over to the picture that it came from."""

from __future__ import annotations

from typing import Any

import numpy as np

from texstat_cli.engine.arrays import LUMINANCE, Array
from texstat_cli.engine.field import Field
from texstat_cli.engine.rows import Pixels, Rows, cropped, mapped, shared_rows
from texstat_cli.methods.lighting.remove import Correction, channel_shares

# Points along each axis of the maps of what was removed, by dimension.
MAP_POINTS = {1: 512, 2: 128, 3: 48}


def corrected_picture(
    field: Field, samples: Pixels, chosen: tuple[int, ...], correction: Correction
) -> Rows:
    """Correct some channels of a picture, within the field's valid pixels.

    Parameters
    ----------
    field
        Its box and mask say where.
    samples, chosen
        The whole picture with its channels last, and the channels to correct.
    correction
        For the field's rows.

    Returns
    -------
    Rows
        The picture as floats, made on demand.
    """
    exact = np.result_type(samples.dtype, np.float32)
    shares = [1.0] * len(chosen)
    if len(chosen) == len(LUMINANCE):
        colour = mapped(cropped(samples, field.box), lambda band: band[..., list(chosen)])
        shares = channel_shares(colour).tolist()

    def read(start: int, stop: int) -> Array:
        band = samples[start:stop].astype(exact)
        shared = shared_rows(start, stop, field.box[0])
        if not shared:
            return band
        in_band, in_box = shared
        factor, addend = correction(in_box.start, in_box.stop)
        if field.mask is not None:
            valid = field.mask[in_box]
            factor = np.where(valid, factor, 1)
            addend = np.where(valid, addend, 0)
        for channel, share in zip(chosen, shares, strict=True):
            part = band[in_band, *field.box[1:]][..., channel]
            # Black is a surround or clipped, and says nothing of the light.
            black = np.nonzero(part == 0) if samples.dtype.kind == "u" and not part.min() else None
            part *= factor
            part += addend if share == 1 else share * addend
            if black is not None:
                part[black] = 0
        return band

    return Rows(samples.shape, exact, read)


def survey(
    field: Field, correction: Correction, picture: Pixels, dtype: np.dtype[Any] | None
) -> tuple[float, Array, Array]:
    """Count what would clip, and map what was removed, in one pass.

    Parameters
    ----------
    field, correction
        As for `corrected_picture`.
    picture
        What that gave.
    dtype
        The integer type that is to hold it; None if nothing can clip.

    Returns
    -------
    clipped : float
        The share of the field's pixels that the type cannot hold.
    brightness, gain : Array
        On a coarse lattice, how much too bright a typical pixel was, and the gain on it.
    """
    rows, *others = (
        np.linspace(0, length - 1, min(length, MAP_POINTS[field.ndim])).astype(int)
        for length in field.shape
    )
    inside = cropped(picture, field.box)

    def look(start: int, stop: int) -> tuple[int, list[Array]]:
        clipped = _beyond(inside[start:stop], dtype) if dtype else 0
        points = np.ix_(rows[(start <= rows) & (rows < stop)] - start, *others)
        return clipped, [part[points] for part in correction(start, stop)]

    counts, parts = zip(*field.sweep(look), strict=True)
    factor, addend = np.concatenate(parts, 1).astype(float)
    return sum(counts) / field.size, (field.centre - addend) / factor - field.centre, 1 / factor


def _beyond(band: Array, dtype: np.dtype[Any]) -> int:
    low = np.iinfo(dtype).min - 0.5
    high = np.iinfo(dtype).max + 0.5
    if low <= band.min() and band.max() <= high:
        return 0
    held = (low <= band) & (band <= high)
    return int(np.count_nonzero(~held.all(-1)))
