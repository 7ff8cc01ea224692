"""Draw the sample of sintered steel: etched grains, dark pores, a vignette and a scale bar."""

import sys

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage

from texstat_cli import synth

SHAPE = (600, 800)
# The material is drawn this many times finer than the pixels.
FINER = 3
PORE_LEVEL = 48


def sintered_steel() -> tuple[np.ndarray, np.ndarray]:
    """Return the grey levels, and where the pores truly are."""
    size = [FINER * length for length in SHAPE]
    unit = {"dtype": "float32", "level": 0, "contrast": 1}
    grains = synth("grains", size, diameter=20 * FINER, seed=7, **unit).image
    borders = ndimage.morphological_gradient(grains, 4) > 0
    # Pores are left where grains meet.
    crowding = ndimage.gaussian_filter(borders.astype(float), 3 * FINER)
    chance = synth("gaussian", size, length=8 * FINER, seed=8, **unit).image
    openness = crowding / crowding.std() + 1.3 * chance
    pores = openness > np.quantile(openness, 0.96)

    levels = np.where(pores, PORE_LEVEL, 196 + 5 * grains - 34 * borders)
    levels = ndimage.gaussian_filter(levels, 0.7 * FINER)[1::FINER, 1::FINER]
    y, x = np.meshgrid(*(np.linspace(-1, 1, length) for length in SHAPE), indexing="ij")
    light = 1 - 0.07 * ((x - 0.2) ** 2 + (y + 0.1) ** 2)
    noise = np.random.default_rng(9).normal(0, 3, SHAPE)
    return levels * light + noise, pores


def main(path: str) -> None:
    """Write the picture, with its scale bar."""
    levels, pores = sintered_steel()
    picture = Image.fromarray(np.rint(levels).astype(np.uint8))
    draw = ImageDraw.Draw(picture)
    draw.rectangle((660, 536, 784, 586), 255)
    draw.rectangle((672, 572, 772, 577), 0)
    draw.text((690, 543), "50 um", 0, ImageFont.load_default(22))
    picture.save(path)
    print(f"{path}: {pores.mean():.2%} of pores")


if __name__ == "__main__":
    main(sys.argv[1])
