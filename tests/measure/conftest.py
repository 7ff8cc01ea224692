from statistics import NormalDist

import numpy as np
import pytest
import tifffile
from scipy import ndimage


@pytest.fixture
def pores(smooth):
    """True in pores: a Gaussian field below its quantile."""

    def make(fraction=0.2, shape=(256, 256), size=3):
        return smooth(shape, size) < NormalDist().inv_cdf(fraction)

    return make


@pytest.fixture
def imaged(rng):
    """Levels as a microscope shows them: blurred, noisy, and in 8 bits."""

    def make(levels, noise=5, blur=0.8):
        levels = np.asarray(levels, float)
        blurs = [0 if length == 3 else blur for length in levels.shape]
        seen = ndimage.gaussian_filter(levels, blurs) + rng.normal(0, noise, levels.shape)
        return np.clip(np.rint(seen), 0, 255).astype(np.uint8)

    return make


@pytest.fixture
def folder(here):
    def write(name, images):
        (here / name).mkdir()
        for index, image in enumerate(images):
            tifffile.imwrite(here / name / f"{index}.tif", np.asarray(image, np.uint8))
        return name

    return write
