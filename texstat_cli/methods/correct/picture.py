"""Carry a field's correction over to the picture that it came from."""

import math
from typing import Any, NamedTuple

import numpy as np

from texstat_cli.engine.arrays import LUMINANCE, Array, as_type
from texstat_cli.engine.field import Field
from texstat_cli.engine.rows import IN_MEMORY, Pixels, Rows, cropped, mapped, shared_rows, whole
from texstat_cli.engine.sampling import spaced
from texstat_cli.methods.prepare.light.remove import Correction, channel_shares
from texstat_cli.methods.prepare.light.surface import NODES

LIT_SURROUNDS = ("resin", "air")
MOST_SURROUND_GAIN = 2.0


class Survey(NamedTuple):
    """What a correction will do: the shares that clip, and coarse maps of what it removes.

    `held` is the corrected picture, if it is small enough to keep.
    """

    clipped: float
    too_bright: float
    brightness: Array
    gain: Array
    held: Array | None


class CorrectedPicture:
    """A picture, with some of its channels corrected within a field."""

    def __init__(
        self, field: Field, samples: Pixels, chosen: tuple[int, ...], correction: Correction
    ) -> None:
        self.field = field
        self.samples = samples
        self.correction = correction
        self.exact = np.result_type(samples.dtype, np.float32)
        self.inside = cropped(samples, field.box)
        self.shares = dict.fromkeys(chosen, 1.0)
        if len(chosen) == len(LUMINANCE):
            colour = mapped(self.inside, lambda band: band[..., list(chosen)])
            self.shares = dict(zip(chosen, channel_shares(colour).tolist(), strict=True))

    def rows(self) -> Rows:
        """The whole picture as floats, made on demand."""
        box = self.field.box

        def read(start: int, stop: int) -> Array:
            band = self.samples[start:stop].astype(self.exact)
            shared = shared_rows(start, stop, box[0])
            if shared:
                in_band, in_box = shared
                factor, addend = self.correction(in_box.start, in_box.stop)
                self._correct(band[in_band, *box[1:]], in_box, factor, addend)
            return band

        return Rows(self.samples.shape, self.exact, read)

    def survey(self, dtype: np.dtype[Any] | None) -> Survey:
        """Map what is removed, and count what would clip in `dtype`, if one is given."""
        field = self.field
        rows, *others = (spaced(0, length, NODES[field.ndim]) for length in field.shape)
        held = None
        if dtype is not None and math.prod(self.samples.shape) * dtype.itemsize <= IN_MEMORY:
            held = whole(mapped(self.samples, lambda band: as_type(band, dtype)))

        def look(start: int, stop: int) -> tuple[tuple[int, int], list[Array]]:
            factor, addend = self.correction(start, stop)
            counts = (0, 0)
            if dtype is not None:
                band = self.inside[start:stop].astype(self.exact)
                self._correct(band, slice(start, stop), factor, addend)
                counts = _beyond(band, dtype)
                if held is not None:
                    held[field.box][start:stop] = as_type(band, dtype)
            points = np.ix_(rows[(start <= rows) & (rows < stop)] - start, *others)
            return counts, [factor[points], addend[points]]

        counts, parts = zip(*field.sweep(look), strict=True)
        clipped, too_bright = (np.sum(counts, 0) / field.size).tolist()
        factor, addend = np.concatenate(parts, 1).astype(float)
        brightness = (field.centre - addend) / factor - field.centre
        return Survey(clipped, too_bright, brightness, 1 / factor, held)

    def _correct(self, band: Array, rows: slice, factor: Array, addend: Array) -> None:
        """Change these rows of the field's box, in place."""
        if self.field.mask is not None:
            valid = self.field.mask[rows]
            factor = np.where(valid, factor, self._surround_factor(rows, factor, addend))
            addend = np.where(valid, addend, 0)
        for channel, share in self.shares.items():
            part = band[..., channel]
            # Black is a surround or clipped, and says nothing of the light.
            black = part == 0 if self.samples.dtype.kind == "u" and not part.min() else None
            part *= factor
            part += addend if share == 1 else share * addend
            if black is not None:
                np.copyto(part, 0, where=black)

    def _surround_factor(self, rows: slice, factor: Array, addend: Array) -> Array | int:
        """Resin and air lie under the same light, but it is a guess there, so it only scales them.

        What is brighter than the specimen was drawn on the picture, and stays as it is.
        """
        level = self.field.centre
        if level <= 0 or not any(part.kind in LIT_SURROUNDS for part in self.field.left_out):
            return 1
        scale = np.clip(factor + addend / level, 1 / MOST_SURROUND_GAIN, MOST_SURROUND_GAIN)
        return np.asarray(np.where(self.field.values[rows] < level, scale, 1))


def _beyond(band: Array, dtype: np.dtype[Any]) -> tuple[int, int]:
    """The pixels that an integer type cannot hold, and those of them that are too bright."""
    low = np.iinfo(dtype).min - 0.5
    high = np.iinfo(dtype).max + 0.5
    if low <= band.min() and band.max() <= high:
        return 0, 0
    channels = np.moveaxis(band, -1, 0)
    too_bright = np.logical_or.reduce([channel > high for channel in channels])
    high_enough = np.logical_and.reduce([channel >= low for channel in channels])
    return int(np.count_nonzero(too_bright | ~high_enough)), int(np.count_nonzero(too_bright))
