"""A picture, prepared once for whichever command asks."""

from dataclasses import dataclass
from functools import cached_property

from texstat_cli.engine.boxes import within
from texstat_cli.engine.field import Field
from texstat_cli.engine.sampling import tiles_of
from texstat_cli.methods.prepare.hot_pixels import without_hot_pixels
from texstat_cli.methods.prepare.light.estimate import Lighting, estimate_lighting
from texstat_cli.methods.prepare.light.remove import remove_lighting
from texstat_cli.methods.prepare.outline.search import find_specimen
from texstat_cli.methods.prepare.phases.calibrate import Calibration, calibrate
from texstat_cli.methods.prepare.sample import Sample, draw_sample


@dataclass(frozen=True)
class Specimen:
    """A `field` whose mask marks the specimen. The rest is computed when first asked for."""

    field: Field

    @cached_property
    def sample(self) -> Sample:
        """Single pixels from all over it."""
        return draw_sample(self.field)

    @cached_property
    def light(self) -> Lighting:
        """The ramp or vignette that lies on it."""
        return estimate_lighting(self.field, self.sample)

    @cached_property
    def evenly_lit(self) -> Field:
        """The field without that light."""
        return remove_lighting(self.field, self.light) if self.field.ndim > 1 else self.field

    @cached_property
    def tiles(self) -> Field:
        """Evenly lit tiles from all over it, for what needs a pixel's neighbours."""
        # Trimming the evenly lit field itself would correct every pixel.
        trimmed = self.evenly_lit.crop(within(self.field.trimmed().box, self.field.box))
        return without_hot_pixels(tiles_of(trimmed))

    @cached_property
    def phases(self) -> Calibration:
        """The best division of its levels in two."""
        return calibrate(self.tiles, 2)


def prepare(field: Field) -> Specimen:
    """Outline the specimen in a field."""
    field.require_scale()
    return Specimen(find_specimen(field))
