"""The one form in which every method sees its input."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np

from texstat_cli.engine.arrays import Array, Shape
from texstat_cli.engine.rows import Pixels, Rows, band_height, cropped, spans
from texstat_cli.engine.threads import in_threads
from texstat_cli.errors import InputError
from texstat_cli.results.specimen import LeftOut

Value = TypeVar("Value")

# Beyond this the fourth powers that the curves need would overflow a float64.
LARGEST_VALUE = 1e60
NO_PIXELS = "has no valid pixels: all are masked, transparent or NaN."


class Band(NamedTuple):
    """Some rows in their stored type. `valid` is None when all of them count."""

    values: Array
    valid: Array | None

    def kept(self) -> Array:
        return self.values.ravel() if self.valid is None else self.values[self.valid]


@dataclass(frozen=True)
class Field:
    """A series, an image or a volume. Pixels count where `mask` is true and the value is not NaN.

    `origin` places the field in the picture that it was cut from, whose shape is `frame`.
    `colour` holds red, green and blue along a last axis, if `values` is their luminance.
    `outlined` says that `mask` already marks the specimen, so that no surround is sought;
    `left_out` lists what that search took away.
    """

    values: Pixels
    mask: Pixels | None = None
    pixel_size: tuple[float, ...] | None = None
    origin: Shape = ()
    frame: Shape = ()
    labels: tuple[str, ...] | None = None
    stored_type: str | None = None
    colour: Pixels | None = None
    outlined: bool = False
    left_out: tuple[LeftOut, ...] = ()

    def __post_init__(self) -> None:
        if not 1 <= self.ndim <= 3:
            raise InputError(f"has {self.ndim} dimensions. Give a series, an image or a volume.")
        if self.values.dtype.kind not in "buif":
            raise InputError(f"holds {self.values.dtype} values, which are not real numbers.")
        if min(self.shape) < 2:
            raise InputError(
                f"is only {min(self.shape)} pixel wide ({describe_shape(self.shape)})."
            )
        if self.mask is not None and self.mask.shape != self.shape:
            raise InputError(
                f"is {describe_shape(self.shape)} but the mask is {describe_shape(self.mask.shape)}."
            )
        if self.pixel_size is not None and len(self.pixel_size) != self.ndim:
            raise InputError(
                f"has {self.ndim} axes but {len(self.pixel_size)} pixel sizes were given."
            )
        object.__setattr__(self, "origin", self.origin or (0,) * self.ndim)
        object.__setattr__(self, "frame", self.frame or self.shape)

    @property
    def shape(self) -> Shape:
        return self.values.shape

    @property
    def ndim(self) -> int:
        return len(self.values.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def depth(self) -> str:
        """The type that sets the grey scale. A colour picture's luminance is float, on its samples' scale."""
        return self.stored_type or self.values.dtype.name

    @property
    def box(self) -> tuple[slice, ...]:
        """Where the field lies in its picture."""
        return tuple(
            slice(start, start + length)
            for start, length in zip(self.origin, self.shape, strict=True)
        )

    def band(self, start: int, stop: int) -> Band:
        values = self.values[start:stop]
        valid = None if self.mask is None else self.mask[start:stop]
        if (
            values.dtype.kind == "f"
            and not max(-float(values.min()), float(values.max())) < LARGEST_VALUE
        ):
            valid = ~np.isnan(values) if valid is None else valid & ~np.isnan(values)
            if float(np.abs(values[valid]).max(initial=0)) >= LARGEST_VALUE:
                raise InputError(
                    "has infinite or vast values. Set them to NaN, or leave them out with --mask."
                )
        return Band(values, None if valid is None or valid.all() else valid)

    def spans(self, height: int | None = None) -> list[tuple[int, int]]:
        return spans(self.shape[0], height or band_height(self.shape))

    def sweep(
        self, work: Callable[[int, int], Value], height: int | None = None
    ) -> Iterator[Value]:
        """Call work(start, stop) on each band of rows."""
        return in_threads(lambda span: work(*span), self.spans(height))

    def crop(self, box: tuple[slice, ...]) -> Field:
        return replace(
            self,
            values=cropped(self.values, box),
            mask=None if self.mask is None else cropped(self.mask, box),
            colour=None if self.colour is None else cropped(self.colour, box),
            origin=tuple(
                offset + side.start for offset, side in zip(self.origin, box, strict=True)
            ),
            labels=self.labels and self.labels[box[0]],
        )

    def validity(self) -> Pixels | None:
        """The mask and the NaNs together, for a field made from this one."""
        if self.values.dtype.kind != "f":
            return self.mask

        def read(start: int, stop: int) -> Array:
            values, valid = self.band(start, stop)
            return np.ones(values.shape, bool) if valid is None else valid

        return Rows(self.shape, np.dtype(bool), read)

    def trimmed(self) -> Field:
        """Cropped to the box around the valid pixels."""
        validity = self.validity()
        if validity is None:
            return self
        axes = range(self.ndim)

        def shadows(start: int, stop: int) -> list[Array]:
            valid = validity[start:stop]
            return [
                np.asarray(valid.any(tuple(other for other in axes if other != axis)))
                for axis in axes
            ]

        down, *across = zip(*self.sweep(shadows), strict=True)
        used = [
            np.flatnonzero(shadow)
            for shadow in (np.concatenate(down), *(np.any(a, 0) for a in across))
        ]
        if not used[0].size:
            raise InputError(NO_PIXELS)
        return self.crop(tuple(slice(int(indices[0]), int(indices[-1]) + 1) for indices in used))

    @cached_property
    def glimpse(self) -> Array:
        """A few thousand valid values from some scattered rows, read at almost no cost."""
        length, height = self.shape[0], max(1, 512 // math.prod(self.shape[1:]))
        starts = sorted({length * (2 * part + 1) // 10 for part in range(5)})
        values = np.concatenate([self.band(start, start + height).kept() for start in starts])
        if not values.size:
            values = self.sample(2048)
        return values[:: 1 + values.size // 4096]

    def sample(self, count: int, seed: int = 0) -> Array:
        """About `count` valid values drawn from the whole field; all of them if there are no more."""

        def draw(start: int, stop: int) -> tuple[Array, int]:
            kept = self.band(start, stop).kept()
            if kept.size <= count:
                return kept, kept.size
            return kept[
                np.random.default_rng((seed, start)).integers(kept.size, size=count)
            ], kept.size

        rng, values, seen = np.random.default_rng(seed), np.empty(0, self.values.dtype), 0
        for drawn, size in self.sweep(draw, band_height(self.shape) * 4):
            seen += size
            if seen > count:
                new = min(len(drawn), int(rng.binomial(count, size / seen)))
                values, drawn = rng.permutation(values)[: count - new], rng.permutation(drawn)[:new]
            values = np.concatenate([values, drawn])
        if not seen:
            raise InputError(NO_PIXELS)
        return values

    @cached_property
    def centre(self) -> float:
        """A typical value. Taking it off first keeps sums of squares exact."""
        return float(np.sort(self.glimpse)[self.glimpse.size // 2])

    @property
    def working_type(self) -> type[np.floating[Any]]:
        """The narrowest float that holds centred values exactly, and their squares without overflow."""
        return (
            np.float32
            if self.values.dtype.kind != "f" and self.values.dtype.itemsize <= 2
            else np.float64
        )

    def centred(self, start: int, stop: int, dtype: type[np.floating[Any]] | None = None) -> Band:
        """Rows as floats less the centre, and 0 where they are not valid."""
        values, valid = self.band(start, stop)
        centred = values.astype(
            self.working_type if dtype is None else np.result_type(dtype, self.working_type)
        )
        centred -= self.centre
        if valid is not None:
            np.copyto(centred, 0, where=~valid)
        return Band(centred if dtype is None else centred.astype(dtype, copy=False), valid)


def describe_shape(shape: Shape) -> str:
    """Width first, as microscopes and image viewers put it."""
    return " × ".join(map(str, reversed(shape)))
