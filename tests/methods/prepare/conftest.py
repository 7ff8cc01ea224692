"""Pictures of known outline, for the tests of the search for the specimen."""

import io

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

from texstat_cli.engine.colour import luminance
from texstat_cli.engine.field import Field
from texstat_cli.methods.prepare.outline.search import find_specimen


class Studio:
    """Makes 8-bit pictures of a matrix at 180 with pores at 80, and outlines them."""

    shape = (320, 400)

    def __init__(self):
        self.rng = np.random.default_rng(11)

    def smooth(self, size=2, shape=None):
        values = ndimage.gaussian_filter(self.rng.standard_normal(shape or self.shape), size)
        return values / values.std()

    def pores(self, fraction=0.2, size=2, shape=None):
        values = self.smooth(size, shape)
        return values < np.quantile(values, fraction)

    def imaged(self, levels, noise=5):
        blurred = ndimage.gaussian_filter(np.asarray(levels, float), 0.8)
        return self.stored(blurred + self.rng.normal(0, noise, blurred.shape))

    def porous(self, fraction=0.2, shape=None):
        return self.imaged(np.where(self.pores(fraction, shape=shape), 80, 180))

    def grey(self, shape=None):
        return self.stored(128 + 22 * self.smooth(shape=shape))

    def mounted(self, inside, level):
        """A porous specimen in a surround of this level, under one lens and one noise."""
        levels = np.where(self.pores(shape=inside.shape), 80, 180)
        return self.imaged(np.where(inside, levels, level))

    def stored(self, levels):
        return np.clip(np.rint(levels), 0, 255).astype(np.uint8)

    def jpeg(self, picture):
        file = io.BytesIO()
        Image.fromarray(picture).save(file, "JPEG", quality=80)
        return np.asarray(Image.open(file))

    def outlined(self, picture):
        if picture.shape[-1] == 3:
            return find_specimen(Field(luminance(picture), colour=picture, stored_type="uint8"))
        return find_specimen(Field(picture))


@pytest.fixture
def studio():
    return Studio()
