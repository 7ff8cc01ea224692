"""Micrographs with a known truth, and the faults that a microscope adds to them.

A scene is in floats on the scale of 8 bits, until `recorded` rounds it.
"""

import math

import numpy as np
from scipy import ndimage

import texstat_cli as texstat
from texstat_cli.engine.arrays import Array, Shape

PORE_LEVEL = 60
SOLID_LEVEL = 170
POROSITY = 0.2
PORE_RADIUS = 6
# The optics' blur in pixels, and the camera's noise in grey levels.
BLUR = 0.8
NOISE = 8
RESIN_DEPTH = 0.18


def pores(shape: Shape, seed: int, porosity: float = POROSITY) -> Array:
    """Scatter overlapping discs. The result is true inside them."""
    made = texstat.synth("discs", shape, seed=seed, fraction=porosity, radius=PORE_RADIUS)
    return made.image > made.image.min()


def pore_intercept(porosity: float = POROSITY) -> float:
    """Give the mean intercept of `pores`: π φ over the Boolean model's perimeter per area."""
    discs_per_area = -math.log(1 - porosity) / (math.pi * PORE_RADIUS**2)
    return porosity / (2 * PORE_RADIUS * discs_per_area * (1 - porosity))


def graded_pores(shape: Shape, seed: int, top: float, bottom: float) -> Array:
    """Cut a Gaussian field such that its porosity runs evenly from top to bottom."""
    heights = texstat.synth("gaussian", shape, seed=seed, dtype="float32").image
    return heights < np.quantile(heights, np.linspace(top, bottom, shape[0]))[:, None]


def imaged(levels: Array, seed: int, noise: float = NOISE) -> Array:
    """Blur true grey levels, and add noise."""
    blurred = ndimage.gaussian_filter(levels.astype(np.float32), BLUR)
    return blurred + noise * np.random.default_rng(seed).standard_normal(levels.shape, np.float32)


def porous(inside: Array, seed: int, noise: float = NOISE) -> Array:
    """Image dark pores in a bright solid."""
    return imaged(np.where(inside, np.uint8(PORE_LEVEL), np.uint8(SOLID_LEVEL)), seed, noise)


def vignetted(scene: Array, corners: float) -> Array:
    """Dim a scene towards its corners, which keep this share of the light."""
    y, x = (np.linspace(-1, 1, length, dtype=np.float32) for length in scene.shape)
    return scene * (1 - (1 - corners) * (y[:, None] ** 2 + x**2) / 2)


def stitched(scene: Array, tiles: int, corners: float) -> Array:
    """Vignette each tile of a mosaic that has this many along a side."""
    tile = np.ones([math.ceil(length / tiles) for length in scene.shape], np.float32)
    light = np.tile(vignetted(tile, corners), (tiles, tiles))
    return scene * light[: scene.shape[0], : scene.shape[1]]


def tinted(scene: Array) -> Array:
    """Give a scene the colour of brass."""
    return scene[..., None] * np.array([1.15, 1.0, 0.6], np.float32)


def mounted(scene: Array, seed: int) -> Array:
    """Put dark resin along the top of a scene, and a scale bar in a white box at its bottom."""
    height, width = scene.shape
    edge = height * (RESIN_DEPTH + 0.02 * np.sin(np.linspace(0, 7, width) + seed))
    resin = 25 + 3 * np.random.default_rng(seed).standard_normal(scene.shape, np.float32)
    picture = np.where(np.arange(height)[:, None] < edge, resin, scene)
    box = picture[int(0.88 * height) : int(0.97 * height), int(0.72 * width) : int(0.97 * width)]
    box[:] = 255
    rows, columns = box.shape
    box[int(0.55 * rows) : int(0.75 * rows), int(0.1 * columns) : int(0.9 * columns)] = 0
    return picture


def recorded(scene: Array) -> Array:
    """Round a scene to 8 bits."""
    return np.rint(scene).clip(0, 255).astype(np.uint8)
