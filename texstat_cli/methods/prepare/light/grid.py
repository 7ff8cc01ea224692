"""A grid of blocks, and the links between neighbours on which the light is measured."""

from __future__ import annotations

import math

import numpy as np

from texstat_cli.engine.arrays import Array, Shape, along

BEHIND = np.s_[:-1]
AHEAD = np.s_[1:]


class Grid:
    """Blocks in C order, and links from a `first` block to a `second`, listed axis by axis."""

    def __init__(self, shape: Shape) -> None:
        self.shape = shape
        self.size = math.prod(shape)
        numbers = np.arange(self.size).reshape(shape)
        behind = [numbers[along(axis, BEHIND)] for axis in range(len(shape))]
        ahead = [numbers[along(axis, AHEAD)] for axis in range(len(shape))]
        self.first = np.concatenate([blocks.ravel() for blocks in behind])
        self.second = np.concatenate([blocks.ravel() for blocks in ahead])
        self._link_shapes = [blocks.shape for blocks in behind]

    def differences(self, at_blocks: Array) -> Array:
        """For each link, the value at its second block less that at its first."""
        return np.asarray(at_blocks[self.second] - at_blocks[self.first])

    def sums(self, at_blocks: Array) -> Array:
        """For each link, the sum of the values at its blocks."""
        return np.asarray(at_blocks[self.second] + at_blocks[self.first])

    def gathered(self, at_links: Array) -> Array:
        """The transpose of `differences`: what enters each block less what leaves it."""
        total = np.zeros((*self.shape, *at_links.shape[1:]))
        for axis, links in enumerate(self.by_axis(at_links)):
            total[along(axis, AHEAD)] += links
            total[along(axis, BEHIND)] -= links
        return total.reshape(self.size, *at_links.shape[1:])

    def by_axis(self, at_links: Array) -> list[Array]:
        """The values of each axis's links, laid out as they lie."""
        layouts = []
        start = 0
        for shape in self._link_shapes:
            stop = start + math.prod(shape)
            layouts.append(at_links[start:stop].reshape(*shape, *at_links.shape[1:]))
            start = stop
        return layouts
