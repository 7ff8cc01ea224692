"""One light for many fields: the microscope's own, which their materials average out of."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from texstat_cli.engine.arrays import Array, ratio
from texstat_cli.engine.field import describe_shape
from texstat_cli.errors import InputError
from texstat_cli.methods.prepare.light.estimate import fit_light, in_grey_levels
from texstat_cli.methods.prepare.light.registration import Registration, register
from texstat_cli.methods.prepare.light.scene import Scene, standardised
from texstat_cli.methods.prepare.light.surface import Basis
from texstat_cli.methods.prepare.specimen import Specimen
from texstat_cli.results.correct import Shading

# With fewer specimens, a soft patch in one of them would pass for a shadow on them all.
FEWEST_FOR_SHADOWS = 4


@dataclass(frozen=True)
class Blocks:
    """What one field says of the light, the shading that is its `own`, and its `name` in errors."""

    found: Registration
    scene: Scene
    own: Shading
    name: str = "an image"


def measure_blocks(specimen: Specimen) -> Blocks:
    """Measure one field for `fit_shading`."""
    scene = standardised(specimen.sample, specimen.field.depth)
    if scene is None:
        raise InputError("has too few pixels, or too few grey levels, to fit shading to.")
    return Blocks(register(scene), scene, specimen.light.shading)


def fit_shading(measured: Iterable[Blocks]) -> Shading:
    """Fit one light to the mean shifts of many fields."""
    fields = iter(measured)
    first = next(fields, None)
    if first is None:
        raise InputError("no image could be read, so there is no shading to fit.")
    found = [first.found]
    scales = [(first.scene.mean, first.scene.spread)]
    for blocks in fields:
        kinds = [f"{describe_shape(one.own.shape)} {one.own.dtype}" for one in (blocks, first)]
        if kinds[0] != kinds[1]:
            raise InputError(
                f"one shading field cannot serve {blocks.name}, which is {kinds[0]}, "
                f"and others of {kinds[1]}."
            )
        found.append(blocks.found)
        scales.append((blocks.scene.mean, blocks.scene.spread))
    if len(found) == 1:
        return first.own

    flat = Shading.flat(first.own.shape, first.own.dtype)
    mean, spread = np.mean(scales, 0)
    averaged = _averaged(found, np.array(scales)[:, 1:] / spread)
    # The first field, at the mean exposure, shows whether the light is added or multiplies.
    scene = replace(
        first.scene, mean=mean, spread=spread, couplings=(0, spread / max(mean, spread))
    )
    basis = Basis(averaged.grid.shape, flexible=len(found) >= FEWEST_FOR_SHADOWS)
    fit = fit_light(averaged, scene, basis)
    return flat if fit is None else in_grey_levels(fit, scene, flat)


def _averaged(found: list[Registration], units: Array) -> Registration:
    """Take each link's mean over the fields that know it, in units of their mean spread."""
    known = np.array([one.known for one in found])
    weights = units * ratio(known, known.sum(0))
    return replace(
        found[0],
        known=known.sum(0) > 0,
        shift=(weights * [one.shift for one in found]).sum(0),
        level=(weights * [one.level for one in found]).sum(0),
        variance=(units**2 * [one.variance for one in found]).mean(0),
    )
