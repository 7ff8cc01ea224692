"""The one form in which every method sees its input."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from texstat_cli.engine.arrays import Array, Shape
from texstat_cli.engine.boxes import Box, box_at
from texstat_cli.engine.robust import robust_spread
from texstat_cli.engine.rows import (
    Pixels,
    Rows,
    band_height,
    combined,
    cropped,
    plane_of,
    shared_rows,
    spans,
)
from texstat_cli.engine.threads import in_threads
from texstat_cli.errors import InputError
from texstat_cli.results.specimen import LeftOut

# Beyond this the fourth powers that the curves need would overflow a float64.
LARGEST_VALUE = 1e60
SPREADS = (1e-21, 1e18)
NO_PIXELS = "has no valid pixels: all are masked, transparent or NaN."


class Band(NamedTuple):
    """Some rows in their stored type. `valid` is None when all of them count."""

    values: Array
    valid: Array | None

    def kept(self) -> Array:
        """The valid values, flat."""
        return self.values.ravel() if self.valid is None else self.values[self.valid]

    @property
    def known(self) -> Array:
        """Which pixels count."""
        return np.ones(self.values.shape, bool) if self.valid is None else self.valid


@dataclass(frozen=True)
class Field:
    """A series, an image or a volume. Pixels count where `mask` is true, unless they are NaN.

    It lies at `origin` in a picture of the shape `frame`, and `pixel_size` is in metres. `labels`
    name the rows of a series. If it has `colour`, its values are the luminance, and `stored_type`
    is that of the samples. Once it is `outlined`, no surround is sought. `segmented` values are
    labels however they lie, and `phase_names` are their colours, if the file drew them so.
    """

    values: Pixels
    mask: Pixels | None = None
    pixel_size: tuple[float, ...] | None = None
    origin: Shape = ()
    frame: Shape = ()
    labels: Sequence[str] | None = None
    stored_type: str | None = None
    colour: Pixels | None = None
    outlined: bool = False
    left_out: tuple[LeftOut, ...] = ()
    doubtful: tuple[LeftOut, ...] = ()
    segmented: bool = False
    phase_names: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        shape = describe_shape(self.shape)
        if not 1 <= self.ndim <= 3:
            raise InputError(f"has {self.ndim} dimensions. Give a series, an image or a volume.")
        if self.values.dtype.kind not in "buif":
            raise InputError(f"holds {self.values.dtype} values, which are not real numbers.")
        if min(self.shape) < 2:
            raise InputError(f"is only {min(self.shape)} pixel wide ({shape}).")
        if self.mask is not None and self.mask.shape != self.shape:
            raise InputError(f"is {shape} but the mask is {describe_shape(self.mask.shape)}.")
        if self.pixel_size is not None and len(self.pixel_size) != self.ndim:
            raise InputError(
                f"has {self.ndim} axes but {len(self.pixel_size)} pixel sizes were given."
            )
        object.__setattr__(self, "origin", self.origin or (0,) * self.ndim)
        object.__setattr__(self, "frame", self.frame or self.shape)

    @property
    def shape(self) -> Shape:
        """Pixels along each axis."""
        return self.values.shape

    @property
    def ndim(self) -> int:
        """The number of axes."""
        return len(self.values.shape)

    @property
    def size(self) -> int:
        """The number of pixels, valid or not."""
        return math.prod(self.shape)

    @property
    def depth(self) -> str:
        """The type that sets the grey scale. A luminance is float, on its samples' scale."""
        return self.stored_type or self.values.dtype.name

    @property
    def box(self) -> Box:
        """Where the field lies in its picture."""
        return box_at(self.origin, self.shape)

    @property
    def is_streamed(self) -> bool:
        """Whether each look at its rows costs a read of its file."""
        return not isinstance(self.values, np.ndarray)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self.values[:], dtype, copy=copy)

    def __getitem__(self, index: Any) -> Array:
        return np.asarray(np.asarray(self)[index])

    def mean(self) -> float:
        """Average the valid pixels."""

        def sums(start: int, stop: int) -> tuple[float, int]:
            kept = self.band(start, stop).kept()
            return kept.sum(dtype=float), kept.size

        total, count = np.sum(list(self.sweep(sums)), 0)
        return float(total / count)

    def plane(self, index: int) -> Field:
        """Read one slice of a volume."""
        values, mask, colour = (
            None if pixels is None else plane_of(pixels, index)
            for pixels in (self.values, self.mask, self.colour)
        )
        assert values is not None
        return Field(values, mask, colour=colour, stored_type=self.stored_type)

    def band(self, start: int, stop: int) -> Band:
        """Read some rows."""
        values = self.values[start:stop]
        valid = None if self.mask is None else self.mask[start:stop]
        if not self.is_integral and not _is_moderate(values):
            valid = ~np.isnan(values) if valid is None else valid & ~np.isnan(values)
            if not _is_moderate(values[valid]):
                raise InputError(
                    "has infinite or vast values. Set them to NaN, or leave them out with --mask."
                )
        return Band(values, None if valid is None or valid.all() else valid)

    def spans(self, height: int | None = None) -> list[tuple[int, int]]:
        """Divide the rows into bands."""
        return spans(self.shape[0], height or band_height(self.shape))

    def sweep[Value](
        self, work: Callable[[int, int], Value], height: int | None = None
    ) -> Iterator[Value]:
        """Do some work on each band of rows, in threads."""
        return in_threads(lambda span: work(*span), self.spans(height))

    def crop(self, box: Box) -> Field:
        """Cut out a part, which remembers where it lies."""
        sides = zip(self.origin, box, strict=True)
        return replace(
            self,
            values=cropped(self.values, box),
            mask=None if self.mask is None else cropped(self.mask, box),
            colour=None if self.colour is None else cropped(self.colour, box),
            origin=tuple(offset + side.start for offset, side in sides),
            labels=self.labels and self.labels[box[0]],
        )

    def framed(self, pixels: Pixels, outside: float) -> Pixels:
        """Place a map of the field in the whole picture that it was cut from."""
        if self.frame == self.shape:
            return pixels

        def read(start: int, stop: int) -> Array:
            band = np.full((stop - start, *self.frame[1:]), outside, pixels.dtype)
            if shared := shared_rows(start, stop, self.box[0]):
                band[shared[0], *self.box[1:]] = pixels[shared[1]]
            return band

        return Rows(self.frame, pixels.dtype, read)

    def validity(self) -> Pixels | None:
        """Join the mask and the NaNs, for a field made from this one."""
        if self.is_integral:
            return self.mask
        return Rows(self.shape, np.dtype(bool), lambda start, stop: self.band(start, stop).known)

    def trimmed(self) -> Field:
        """Crop to the box around the valid pixels."""
        validity = self.validity()
        if validity is None:
            return self
        axes = set(range(self.ndim))

        def projections(start: int, stop: int) -> list[Array]:
            valid = validity[start:stop]
            return [np.asarray(valid.any(tuple(axes - {axis}))) for axis in range(self.ndim)]

        down, *across = zip(*self.sweep(projections), strict=True)
        occupied = [np.concatenate(down), *(np.any(bands, 0) for bands in across)]
        used = [np.flatnonzero(projection) for projection in occupied]
        if not used[0].size:
            raise InputError(NO_PIXELS)
        return self.crop(tuple(slice(int(indices[0]), int(indices[-1]) + 1) for indices in used))

    @property
    def scattered_rows(self) -> list[int]:
        """The middle row of each fifth of the field."""
        return sorted({self.shape[0] * (2 * part + 1) // 10 for part in range(5)})

    @cached_property
    def glimpse(self) -> Array:
        """A few thousand valid values from the scattered rows, read at almost no cost."""
        height = max(1, 512 // math.prod(self.shape[1:]))
        bands = [self.band(start, start + height) for start in self.scattered_rows]
        values = np.concatenate([band.kept() for band in bands])
        if not values.size:
            values = self.sample(2048)
        return values[:: 1 + values.size // 4096]

    @cached_property
    def is_noisy(self) -> bool:
        """Whether values seldom last beyond a pixel. Only then is one exact level remarkable."""
        rows = np.concatenate([self.values[row : row + 1] for row in self.scattered_rows])
        changes = rows[..., 1:] != rows[..., :-1]
        return bool(2 * np.count_nonzero(changes[..., 1:] & changes[..., :-1]) > changes.sum())

    def sample(self, count: int, seed: int = 0) -> Array:
        """Draw about so many pixels from the whole field, and keep the valid ones."""

        def draw(start: int, stop: int) -> Array:
            kept = self.band(start, stop).kept()
            if self.size <= count:
                return kept
            share = math.ceil(count * kept.size / self.size)
            return np.random.default_rng((seed, start)).choice(kept, share)

        values = np.concatenate(list(self.sweep(draw)))
        if not values.size:
            raise InputError(NO_PIXELS)
        return values

    @cached_property
    def centre(self) -> float:
        """A typical value. Taking it off first keeps sums of squares exact."""
        return float(np.sort(self.glimpse)[self.glimpse.size // 2])

    @property
    def working_type(self) -> type[np.floating[Any]]:
        """The narrowest float that holds centred values exactly, and their squares too."""
        return np.float32 if self.is_integral and np.dtype(self.depth).itemsize <= 2 else np.float64

    def centred(self, start: int, stop: int, dtype: type[np.floating[Any]] | None = None) -> Band:
        """Read some rows, less the centre."""
        values, valid = self.band(start, stop)
        dtype = dtype or self.working_type
        centred = values.astype(np.result_type(dtype, self.working_type))
        centred -= self.centre
        if valid is not None:
            np.copyto(centred, 0, where=~valid)
        return Band(centred.astype(dtype, copy=False), valid)

    def require_scale(self) -> None:
        """Refuse a texture whose squared differences single precision could not hold."""
        spread = robust_spread(self.glimpse) if self.values.dtype.kind == "f" else 0
        if spread and not SPREADS[0] < spread < SPREADS[1]:
            raise InputError(f"varies by {spread:.1g}. Multiply it by a power of ten, to near 1.")

    def everything(self) -> Band:
        """Read all the rows."""
        return self.band(0, self.shape[0])

    def with_mask(self, more: Pixels) -> Field:
        """Leave out what another mask does, too."""
        both = more if self.mask is None else combined(np.logical_and, self.mask, more)
        return replace(self, mask=both)

    @property
    def is_integral(self) -> bool:
        """Whether it was stored as whole numbers, and so has no NaN and no vast value."""
        return self.values.dtype.kind != "f" or not self.depth.startswith("float")


def _is_moderate(values: Array) -> bool:
    """Whether no value is NaN, or so vast that its differences or its fourth power overflow."""
    largest = max(-float(values.min(initial=0)), float(values.max(initial=0)))
    return largest < (LARGEST_VALUE if values.itemsize > 4 else LARGEST_VALUE**0.6)


def describe_shape(shape: Shape) -> str:
    """Spell a shape width first, as microscopes and image viewers do."""
    return " × ".join(map(str, reversed(shape)))
