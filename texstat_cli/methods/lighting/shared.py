"""One light for many fields: the microscope's own, which their materials average out of."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from texstat_cli.engine.arrays import ratio
from texstat_cli.engine.field import Field, describe_shape
from texstat_cli.errors import InputError
from texstat_cli.methods.lighting.estimate import (
    ENOUGH,
    FEWEST_LINKS,
    estimate_lighting,
    in_grey_levels,
    measure,
)
from texstat_cli.methods.lighting.registration import Registration
from texstat_cli.methods.lighting.scene import Scene, standardised
from texstat_cli.methods.lighting.shadows import find_shadow
from texstat_cli.methods.lighting.stiff import fit_stiff
from texstat_cli.methods.lighting.surface import node_places
from texstat_cli.results.correct import Shading

# The samples of so many fields are kept, to see whether a shadow is soft.
KEPT_SCENES = 12


@dataclass(frozen=True)
class Blocks:
    """What one field says of the light.

    Attributes
    ----------
    found : Registration
        Its shifts and stretches.
    mean, spread : float
        As in its `Scene`.
    couplings : tuple of float
        As in its `StiffFit`.
    scene : Scene or None
        Its sample.
    own : Shading
        The light that it would be corrected for alone.
    name : str
        What to call it in an error.
    """

    found: Registration
    mean: float
    spread: float
    couplings: tuple[float, float]
    scene: Scene | None
    own: Shading
    name: str = ""


def measure_blocks(field: Field) -> Blocks:
    """Measure one field for `fit_shading`."""
    scene = standardised(field)
    measured = scene and measure(scene)
    if not (scene and measured):
        raise InputError("has too few pixels, or too few grey levels, to fit shading to.")
    own = estimate_lighting(field, contrast=True).shading
    found, stiff = measured
    return Blocks(found, scene.mean, scene.spread, stiff.couplings, scene, own)


def fit_shading(measured: Iterable[Blocks]) -> Shading:
    """Fit one light to the mean shifts and stretches of many fields."""
    fields = [
        blocks if number < KEPT_SCENES else replace(blocks, scene=None)
        for number, blocks in enumerate(measured)
    ]
    _require_alike(fields)
    if len(fields) == 1:
        return fields[0].own
    flat = Shading.flat(fields[0].own.shape, fields[0].own.dtype)
    mean = float(np.mean([blocks.mean for blocks in fields]))
    spread = float(np.mean([blocks.spread for blocks in fields]))
    least, most = np.median([np.divide(one.couplings, one.spread / spread) for one in fields], 0)
    couplings = (float(least), float(most))
    found = _averaged(fields, spread)
    if np.count_nonzero(found.known) < FEWEST_LINKS:
        return flat
    stiff = fit_stiff(found, couplings, fit_stiff(found, couplings).surface)
    scenes = [_rescaled(blocks.scene, spread) for blocks in fields if blocks.scene]
    surface = find_shadow(scenes, found, stiff, couplings) or stiff.surface
    if surface.evidence < ENOUGH:
        return flat
    offset, gain = surface.offset_and_gain(node_places(len(flat.shape)), found.seen)
    return in_grey_levels(offset, gain, mean, spread, flat)


def _require_alike(fields: list[Blocks]) -> None:
    if not fields:
        raise InputError("no image could be read, so there is no shading to fit.")
    kinds = [f"{describe_shape(blocks.own.shape)} {blocks.own.dtype}" for blocks in fields]
    for blocks, kind in zip(fields, kinds, strict=True):
        if kind != kinds[0]:
            raise InputError(
                f"one shading field cannot serve {blocks.name or 'an image'}, which is {kind}, "
                f"and others of {kinds[0]}."
            )


def _rescaled(scene: Scene, spread: float) -> Scene:
    unit = scene.spread / spread
    return replace(scene, values=unit * scene.values, quantum=unit * scene.quantum, spread=spread)


def _averaged(fields: list[Blocks], spread: float) -> Registration:
    """Each link's mean over the fields that know it, in units of their mean spread."""
    founds = [blocks.found for blocks in fields]
    units = np.array([blocks.spread / spread for blocks in fields])[:, None]
    known = np.array([found.known for found in founds])
    weights = ratio(known, known.sum(0))
    return Registration(
        grid=founds[0].grid,
        known=known.sum(0) > 0,
        shift=(weights * units * [found.shift for found in founds]).sum(0),
        level=(weights * units * [found.level for found in founds]).sum(0),
        stretch=(weights * [found.stretch for found in founds]).sum(0),
        shift_variance=(units**2 * [found.shift_variance for found in founds]).mean(0),
        stretch_variance=np.mean([found.stretch_variance for found in founds], 0),
        separable=all(found.separable for found in founds),
    )
