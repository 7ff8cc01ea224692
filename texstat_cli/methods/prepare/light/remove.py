"""Take the light out of a field."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from texstat_cli.engine.arrays import LUMINANCE, Array
from texstat_cli.engine.field import Field
from texstat_cli.engine.rows import Pixels, Rows
from texstat_cli.engine.sampling import gather, spaced
from texstat_cli.engine.windows import Stretched
from texstat_cli.methods.prepare.light.estimate import Lighting
from texstat_cli.results.correct import Shading

# For some rows, the factor and the addend that turn observed values into corrected ones.
Correction = Callable[[int, int], tuple[Array, Array]]

COLOUR_ROWS = 32


def remove_lighting(field: Field, lighting: Lighting) -> Field:
    """Give the field as it would be under even light: (observed - offset) / gain."""
    if lighting.shading.is_flat:
        return field
    return corrected(field, undoing(lighting.shading, field))


def undoing(shading: Shading, field: Field) -> Correction:
    """The correction that takes this shading from a field."""
    exact = np.result_type(field.values.dtype, np.float32)
    factor = Stretched((1 / shading.gain).astype(exact), field.shape)
    addend = Stretched((-shading.offset / shading.gain).astype(exact), field.shape)
    return lambda start, stop: (factor.band(start, stop), addend.band(start, stop))


def in_turn(first: Correction, second: Correction) -> Correction:
    """The correction that does one, and then the other."""

    def both(start: int, stop: int) -> tuple[Array, Array]:
        first_factor, first_addend = first(start, stop)
        factor, addend = second(start, stop)
        return factor * first_factor, factor * first_addend + addend

    return both


def corrected(field: Field, correction: Correction) -> Field:
    """The field, and its colour, with a correction applied whenever rows are asked for."""
    exact = np.result_type(field.values.dtype, np.float32)

    def read(start: int, stop: int) -> Array:
        factor, addend = correction(start, stop)
        values = np.multiply(field.values[start:stop], factor, dtype=exact)
        values += addend
        return np.asarray(values)

    colour = None if field.colour is None else _corrected_colour(field.colour, correction)
    values = Rows(field.shape, exact, read)
    return replace(field, values=values, colour=colour, stored_type=field.depth)


def channel_shares(colour: Pixels) -> Array:
    """Share an addend among red, green and blue as their brightness, so that hues are kept."""
    rows = gather(colour, [spaced(0, colour.shape[0], COLOUR_ROWS)])
    means = np.nan_to_num(rows.reshape(-1, len(LUMINANCE))).mean(0, dtype=float)
    return np.asarray(means / (means @ LUMINANCE) if means.min() > 0 else np.ones(len(means)))


def _corrected_colour(colour: Pixels, correction: Correction) -> Rows:
    exact = np.result_type(colour.dtype, np.float32)
    shares = channel_shares(colour).tolist()

    def read(start: int, stop: int) -> Array:
        factor, addend = correction(start, stop)
        band = colour[start:stop].astype(exact)
        for channel, share in enumerate(shares):
            band[..., channel] *= factor
            band[..., channel] += share * addend
        return band

    return Rows(colour.shape, exact, read)
