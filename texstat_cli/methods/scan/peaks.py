"""A map's separate peaks."""

from dataclasses import dataclass

import numpy as np

from texstat_cli.engine.arrays import Array, Shape
from texstat_cli.engine.boxes import Box, widened, within
from texstat_cli.engine.opencv import cv2
from texstat_cli.engine.robust import quantile
from texstat_cli.methods.scan.findings import Outline
from texstat_cli.methods.scan.grids import NEIGHBOURS, at_pixels, scattered

# Two peaks are separate if the map between them sinks to this share of the lower one's height.
DIP = 0.5
# The search ends once this many peaks are under `LOW` times the map's median: they are enough to
# trace a tail, and too low to be defects. It ends in any case at ten times as many peaks.
ENOUGH = 64
LOW = 4.0


@dataclass(frozen=True)
class Peak:
    """A summit at `place`, and the `ground` within `box` that is over half as high."""

    height: float
    place: tuple[int, int]
    box: Box
    ground: Array

    def outline(self, step: int, shape: Shape, count: float, offset: float = 0.0) -> Outline:
        """Give the ground in the pixels of a picture of this `shape`, with its `count`.

        Point i of the map lies on pixel `offset + i * step`.
        """
        box = tuple(
            slice(
                int(side.start * step + offset),
                min(length, int((side.stop - 1) * step + offset) + step),
            )
            for side, length in zip(self.box, shape, strict=True)
        )
        corner = tuple(slice(side.start * step, side.stop * step) for side in self.box)
        return Outline(box, at_pixels(self.ground, step, within(box, corner), offset) >= 0.5, count)


def find_peaks(values: Array, searched: Array) -> list[Peak]:
    """Find the summits that a dip parts from every higher one.

    A defect is one peak however large it is, so it leaves the others to tell what is usual.
    """
    base = float(quantile(values.take(scattered(searched)), 0.5))
    is_summit = (values >= cv2.dilate(values, NEIGHBOURS)) & (values > base) & searched
    summits = np.flatnonzero(is_summit)
    summits = summits[np.argsort(-values.ravel()[summits], kind="stable")]
    # OpenCV wants a frame round the mask. In it, 1 marks earlier grounds and 2 the latest.
    framed = np.zeros(np.add(values.shape, 2), np.uint8)
    claimed = framed[1:-1, 1:-1]
    flags = 8 | cv2.FLOODFILL_FIXED_RANGE | cv2.FLOODFILL_MASK_ONLY | 2 << 8
    peaks: list[Peak] = []
    for summit in summits.tolist():
        row, column = divmod(summit, values.shape[1])
        if claimed[row, column]:
            continue
        height = float(values[row, column])
        drop = (1 - DIP) * (height - base)
        filled = cv2.floodFill(values, framed, (column, row), (0,), (drop,), (np.inf,), flags)
        left, top, width, length = filled[3]
        box = widened((slice(top, top + length), slice(left, left + width)), 1, values.shape)
        near = claimed[box]
        ground = near == 2
        is_shoulder = (cv2.dilate(near, NEIGHBOURS)[near == 1] == 2).any()
        near[ground] = 1
        if not is_shoulder:
            peaks.append(Peak(height, (row, column), box, ground))
        if len(peaks) == 10 * ENOUGH or (
            len(peaks) >= ENOUGH and peaks[-ENOUGH].height < LOW * base
        ):
            break
    return peaks
