"""Segment a field as the examples taught."""

from dataclasses import replace

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.boxes import Box, shape_of, whole_box, within
from texstat_cli.engine.threads import in_threads
from texstat_cli.errors import InputError
from texstat_cli.methods.prepare.examples.features import TILE, tiles_in
from texstat_cli.methods.prepare.examples.teach import Taught
from texstat_cli.methods.prepare.phases.classify import LEFT_OUT, numbered
from texstat_cli.methods.prepare.phases.stages import Segmented
from texstat_cli.methods.prepare.specimen import Specimen
from texstat_cli.results.measurement import Segmentation

# A picture is unlike the examples if its pixels lie this many times as far from theirs as is usual.
UNLIKE = 1.5
# A pixel might be of any phase that has at least this chance.
POSSIBLE = 0.2


def segment_as_taught(specimen: Specimen, taught: Taught) -> Segmented:
    """Classify each pixel. The doubt joins the held-out error with the pixels that are unsure."""
    field = specimen.field
    if field.ndim != taught.description.ndim:
        raise InputError(f"has {field.ndim} axes, but the examples have {taught.description.ndim}.")
    sample = taught.description.sample(field)
    scale, strangeness = taught.memory.likeliest_scale(specimen, sample, taught.description)
    description = replace(taught.description, centre=scale[0], unit=scale[1])
    labels = np.array(taught.labels, np.uint8)

    def number(start: int, stop: int) -> Array:
        band = (slice(start, stop), *whole_box(field.shape[1:]))
        numbers = np.empty(shape_of(band), np.uint8)

        def fill(tile: Box) -> None:
            classes = taught.network.classes(description.of(field, tile))
            numbers[within(tile, band)] = labels[classes].reshape(shape_of(tile))

        list(in_threads(fill, list(tiles_in(field.shape, band[0]))))
        return np.where(field.band(start, stop).known, numbers, LEFT_OUT)

    doubts = {}
    chances = taught.network.chances(taught.description.rescaled(sample, scale))
    for place, (label, error) in enumerate(zip(taught.labels, taught.errors, strict=True)):
        own = chances.argmax(0) == place
        held_out = error * own.var()
        unsure = (own & (chances[place] < 1 - POSSIBLE), ~own & (chances[place] > POSSIBLE))
        loss, gain = (float(np.hypot(held_out, pixels.mean())) for pixels in unsure)
        doubts[label] = (loss, gain)
    record = Segmentation("examples", (), separate=strangeness < UNLIKE, agreement=taught.agreement)
    return Segmented(
        numbered(field, number, 0, TILE[field.ndim]), taught.labels, record, doubts, field
    )
