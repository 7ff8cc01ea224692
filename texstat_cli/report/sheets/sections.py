"""The plane of a volume that is shown."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.field import Field
from texstat_cli.engine.rows import Pixels, mapped, whole
from texstat_cli.report.sheets.panels import Side

Item = TypeVar("Item")

AXES = "zyx"


@dataclass(frozen=True)
class Section:
    """An image itself; or the plane of a volume at `index` along `axis`, counted in the field."""

    field: Field
    axis: int = 0
    index: int = 0

    @classmethod
    def middle(cls, field: Field) -> Section:
        """Take a volume's middle slice, or the whole of anything else."""
        return cls(field, 0, field.shape[0] // 2)

    @property
    def sides(self) -> tuple[Side, ...]:
        """What it spans of the picture: down, then across."""
        field = self.field
        sizes = field.pixel_size or (None,) * field.ndim
        axes = zip(AXES[-field.ndim :], field.box, sizes, strict=True)
        return self.in_plane(
            tuple(Side(name, span.start, span.stop, size) for name, span, size in axes)
        )

    def titled(self, title: str) -> str:
        """Add to a title which plane of a volume this is."""
        if self.field.ndim < 3:
            return title
        return f"{title}, at {AXES[self.axis]} = {self.field.origin[self.axis] + self.index}"

    def in_plane(self, items: tuple[Item, ...]) -> tuple[Item, ...]:
        """Of one item for each of the field's axes, keep those of the axes that are shown."""
        if self.field.ndim < 3:
            return items
        return items[: self.axis] + items[self.axis + 1 :]

    def cut(self, pixels: Pixels) -> Pixels:
        """Take the plane from anything that has the field's shape, such as its mask."""
        if self.field.ndim < 3:
            return pixels
        if self.axis == 0:
            return np.asarray(pixels[self.index : self.index + 1][0])
        return whole(mapped(pixels, lambda band: band.take(self.index, self.axis)))


def through_extreme(field: Field, trend: Array) -> Section:
    """Choose the plane that shows most of a smooth trend.

    Parameters
    ----------
    field
        A series, an image or a volume.
    trend
        A coarse map that spans it, with NaN where it is not known.

    Returns
    -------
    Section
        Of a volume, the plane within which the trend's sum of squares about its own mean is the
        largest, for the plane's size.
    """
    if field.ndim < 3:
        return Section(field)
    known = ~np.isnan(trend)
    values = np.where(known, trend, 0)
    candidates = []
    for axis, cells in enumerate(trend.shape):
        within = tuple({0, 1, 2} - {axis})
        counts = np.maximum(known.sum(within), 1)
        squares = (values**2).sum(within) - values.sum(within) ** 2 / counts
        cell = int(squares.argmax())
        index = (2 * cell + 1) * field.shape[axis] // (2 * cells)
        candidates.append((squares[cell] * cells, Section(field, axis, index)))
    return max(candidates, key=lambda candidate: candidate[0])[1]
