"""The plane of a volume that is shown."""

from dataclasses import dataclass

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.field import Field
from texstat_cli.engine.rows import Pixels, mapped, plane_of, whole
from texstat_cli.report.sheets.panels import Side

AXES = "zyx"
# The axes that run down and across a plane, by the axis that it cuts. As in the slices, and so in
# the words "top" and "left", y always runs down and x across.
SHOWN_AXES = ((1, 2), (0, 2), (1, 0))
# Slices are what a user knows, so another plane must show this many times more of a trend.
SLICES_ADVANTAGE = 1.5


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

    def in_plane[Item](self, items: tuple[Item, ...]) -> tuple[Item, ...]:
        """Of one item for each of the field's axes, keep those of the axes that are shown."""
        if self.field.ndim < 3:
            return items
        return tuple(items[axis] for axis in SHOWN_AXES[self.axis])

    def cut(self, pixels: Pixels) -> Pixels:
        """Take the plane from anything that has the field's shape, such as its mask."""
        if self.field.ndim < 3:
            return pixels
        if self.axis == 0:
            return plane_of(pixels, self.index)
        plane = whole(mapped(pixels, lambda band: band.take(self.index, self.axis)))
        return plane.swapaxes(0, 1) if self.axis == 2 else plane


def through_extreme(field: Field, trend: Array) -> Section:
    """Choose the plane that shows most of a smooth trend."""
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
        weight = cells * (SLICES_ADVANTAGE if axis == 0 else 1)
        candidates.append((squares[cell] * weight, Section(field, axis, index)))
    return max(candidates, key=lambda candidate: candidate[0])[1]
