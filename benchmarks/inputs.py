"""The files that are timed. Each kind has about as many pixels as a square of the given side."""

import functools
from pathlib import Path

import numpy as np
import tifffile

import texstat_cli as texstat
from benchmarks import scenes
from texstat_cli.engine.arrays import Array

REFERENCE_SIDE = 512
# A series has a value for each of this many pixels: a million at 4096².
PIXELS_PER_VALUE = 16


class Inputs:
    """A folder that gains a subfolder of `copies` files for each kind that is asked for."""

    def __init__(self, folder: Path, side: int, copies: int) -> None:
        self.folder = folder
        self.side = side
        self.copies = copies
        y, x = np.ogrid[-1 : 1 : side * 1j, -1 : 1 : side * 1j]
        tifffile.imwrite(folder / "mask.tif", (y**2 + x**2 < 0.9).astype(np.uint8))
        good = [_plain(REFERENCE_SIDE, seed) for seed in (900, 901)]
        texstat.save_reference(texstat.make_reference(good), folder / "good.json")

    def paths(self, kind: str) -> list[Path]:
        """Write the files of one kind, unless they are there, and list them."""
        own = self.folder / kind
        if not own.exists():
            own.mkdir()
            for seed in range(1 if kind == "slices" else self.copies):
                _write(own / f"{seed:03d}", kind, _pixels(kind, self.side, seed))
        return sorted(own.iterdir())


def _write(stem: Path, kind: str, pixels: Array) -> None:
    if kind == "series":
        np.save(stem, pixels)
    elif kind == "slices":
        for index, plane in enumerate(pixels):
            tifffile.imwrite(f"{stem}_{index}.tif", plane)
    else:
        tifffile.imwrite(
            f"{stem}.tif",
            pixels,
            compression="lzw" if kind == "lzw" else None,
            photometric="rgb" if kind == "colour" else "minisblack",
        )


def _pixels(kind: str, side: int, seed: int) -> Array:
    cube = (round(side ** (2 / 3)),) * 3
    values = (side**2 // PIXELS_PER_VALUE,)
    makers = {
        "plain": lambda: _plain(side, seed),
        "lzw": lambda: _plain(side, seed),
        "labels": lambda: np.digitize(_plain(side, seed), [31000, 35000]).astype(np.uint8),
        "shaded": lambda: scenes.vignetted(_plain(side, seed), 0.6).astype(np.uint16),
        "mosaic": lambda: scenes.stitched(_plain(side, seed), 4, 0.7).astype(np.uint16),
        "porous": lambda: scenes.recorded(_porous(side, seed)),
        "porous-b": lambda: scenes.recorded(_porous(side, seed + 1000)),
        "colour": lambda: scenes.recorded(scenes.tinted(_porous(side, seed))),
        "mounted": lambda: scenes.recorded(scenes.mounted(_porous(side, seed), seed)),
        "volume": lambda: texstat.synth("autoregressive", cube, dtype="uint16", seed=seed).image,
        "slices": lambda: texstat.synth("autoregressive", cube, dtype="uint16", seed=seed).image,
        "series": lambda: texstat.synth("autoregressive", values, dtype="float32", seed=seed).image,
    }
    return makers[kind]()


@functools.lru_cache(1)
def _plain(side: int, seed: int) -> Array:
    made = texstat.synth("gaussian", side, dtype="uint16", seed=seed, covariance="matern", length=3)
    return made.image


@functools.lru_cache(1)
def _porous(side: int, seed: int) -> Array:
    return scenes.porous(scenes.pores((side, side), seed), seed)
