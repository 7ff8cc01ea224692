"""A phase's connected objects: how many, how clustered, and the largest."""

import math

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.directions import greatest_width
from texstat_cli.engine.field import Field
from texstat_cli.engine.rows import IN_MEMORY
from texstat_cli.errors import InputError
from texstat_cli.methods.distributions import NORMAL_95
from texstat_cli.results.measurement import Largest, Objects, Phase

# The index needs so many objects, counted as (Σa)² / Σa². Beyond this fraction they merge.
FEWEST_OBJECTS = 20
DENSEST = {2: 0.15, 3: 0.08}


def require_countable(field: Field) -> None:
    """Refuse a field whose objects cannot be sought."""
    if field.ndim == 1:
        raise InputError("is a series, which has no objects.")
    if field.size > IN_MEMORY:
        raise InputError(
            f"has over {IN_MEMORY:,} pixels: too many for --objects. Choose a part with --crop."
        )


def objects_of(field: Field, phase: Phase) -> Objects:
    """Number the pieces of a phase. Pixels that touch at a corner are of one."""
    from scipy import ndimage

    values, valid = field.everything()
    inside = values == values.dtype.type(phase.label)
    if valid is not None:
        inside &= valid
    numbers, count = ndimage.label(inside, np.ones((3,) * field.ndim))
    if not count:
        return Objects(0)
    areas = np.bincount(numbers[inside])[1:].astype(float)
    boxes = ndimage.find_objects(numbers)
    spans = np.array([[side.stop - side.start for side in box] for box in boxes])
    is_network = 2 * areas.max() > areas.sum() and (spans[areas.argmax()] == field.shape).any()

    # No object is wider than its box, so few need be measured.
    diagonals = np.linalg.norm(spans * (field.pixel_size or 1), axis=1)
    width, widest = 0.0, 0
    for index in np.argsort(-diagonals).tolist():
        if diagonals[index] <= width:
            break
        own = greatest_width(numbers[boxes[index]] == index + 1, field.pixel_size)
        width, widest = max((width, widest), (own, index))
    mask = numbers[boxes[widest]] == widest + 1
    corner = np.add(field.origin, [side.start for side in boxes[widest]])
    position = tuple((corner + ndimage.center_of_mass(mask)).tolist())
    largest = Largest(greatest_width(mask), position, width if field.pixel_size else None)
    return Objects(count, largest, bool(is_network), *_clustering(areas, phase, field.ndim))


def _clustering(
    areas: Array, phase: Phase, ndim: int
) -> tuple[float, tuple[float, float]] | tuple[None, None]:
    """Divide the fraction's variance by that of the same objects, placed at random apart.

    That is Σa² / N², times the structure factor at 0 of hard discs or spheres (Percus and Yevick).
    """
    fraction = phase.fraction
    squares = float(areas @ areas)
    if fraction > DENSEST[ndim] or areas.sum() ** 2 < FEWEST_OBJECTS * squares:
        return None, None
    apart = (1 - fraction) ** (ndim + 1) / (1 + (ndim - 1) * fraction) ** (ndim - 1)
    index = (phase.standard_error * areas.sum() / fraction) ** 2 / (squares * apart)
    factor = math.exp(NORMAL_95 * math.sqrt(2 / phase.degrees_of_freedom))
    # Objects that have merged count as one, which lowers the index.
    merging = math.exp(2 ** (ndim - 1) * fraction)
    return float(index), (float(index / factor), float(index * factor * merging))
