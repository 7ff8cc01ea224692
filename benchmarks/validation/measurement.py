"""Porosity, intercepts, profiles and comparisons from grey micrographs, by `--threshold auto`."""

from collections.abc import Callable

import numpy as np

import texstat_cli as texstat
from benchmarks import scenes
from benchmarks.validation.study import ALPHA, SHAPE, Study, covers
from texstat_cli.engine.arrays import Array

IMAGES = 60
COMPARISONS = 30
FIELDS_A_LOT = 3
MARGIN = 0.2
CONDITIONS: dict[str, Callable[[Array, int], Array]] = {
    "Even light": scenes.porous,
    "Noise of 25 grey levels": lambda inside, seed: scenes.porous(inside, seed, noise=25),
    "Corners at 50% of the light": lambda *case: scenes.vignetted(scenes.porous(*case), 0.5),
    "In colour": lambda *case: scenes.tinted(scenes.porous(*case)),
    "With resin and a scale bar": lambda *case: scenes.mounted(scenes.porous(*case), case[1]),
}
ARRANGEMENTS = ((SHAPE, 0.02), (SHAPE, 0.07), (SHAPE, 0.13), ((96,) * 3, 0.02), ((96,) * 3, 0.06))
POROSITIES_OF_B = (0.2, 0.22, 0.28)


def porosity(study: Study) -> None:
    """Measure pores whose fraction and mean intercept are known in closed form."""
    rows = []
    for name in CONDITIONS:
        fraction, covered, length, sized, strips = study.means(_porosity_trial, IMAGES, name)
        cells = [f"{fraction:.2%}", f"{covered:.0%}", f"{length:.2f}", f"{sized:.0%}"]
        rows.append([name, *cells, f"{strips:.0%}"])
    header = [
        "Micrograph",
        f"Porosity (truth {scenes.POROSITY:.0%})",
        "Interval covers",
        f"Intercept (truth {scenes.pore_intercept():.2f} px)",
        "Interval covers",
        "`--profile` strips cover",
    ]
    study.page.publish("measurement", header, rows)


def comparison(study: Study) -> None:
    """Compare lots whose porosities are the same, a little apart, and far apart."""
    rows = []
    for other in POROSITIES_OF_B:
        rates = study.means(_comparison_trial, COMPARISONS, other)
        rows.append([f"{other:.0%}", *(f"{rate:.0%}" for rate in rates)])
    margin = f"`--margin {MARGIN:.0%}`"
    header = ["Porosity of B", "`different`", "Interval covers", f"`equivalent`, with {margin}"]
    study.page.publish("comparison", header, rows)


def clustering(study: Study) -> None:
    """Measure the index of discs and spheres that lie at random, which is 1."""
    rows = []
    for shape, fraction in ARRANGEMENTS:
        index, covered = study.means(_clustering_trial, IMAGES, shape, fraction)
        kind = "Discs" if len(shape) == 2 else "Spheres"
        rows.append([f"{kind}, {fraction:.0%}", f"{index:.2f}", f"{covered:.0%}"])
    study.page.publish("clustering", ["At random", "Index", "Interval covers 1"], rows)


def _clustering_trial(seed: int, shape: tuple[int, ...], fraction: float) -> list[float]:
    image = texstat.synth("discs", shape, seed=seed, fraction=fraction, radius=3).image
    found = texstat.assess(image > image.min(), phase=1, objects=True).phases[0].objects
    return [found.clustering, covers(found.clustering_interval, 1)]


def _porosity_trial(seed: int, name: str) -> list[float]:
    image = scenes.recorded(CONDITIONS[name](scenes.pores(SHAPE, seed), seed))
    found = texstat.assess(image, threshold="auto", phase=0, profile="x")
    (pores,) = found.phases
    strips = zip(found.profile.low, found.profile.high, strict=True)
    return [
        pores.fraction,
        covers(pores.interval, scenes.POROSITY),
        pores.intercept.length,
        covers(pores.intercept.interval, scenes.pore_intercept()),
        np.mean([covers(strip, scenes.POROSITY) for strip in strips]),
    ]


def _comparison_trial(seed: int, porosity_of_b: float) -> list[bool]:
    first = 2 * FIELDS_A_LOT * seed
    lots = (_lot(first, scenes.POROSITY), _lot(first + FIELDS_A_LOT, porosity_of_b))
    options = {"threshold": "auto", "phase": 0, "alpha": ALPHA}
    found = texstat.compare(*lots, **options)
    fraction = next(quantity for quantity in found.quantities if quantity.unit == "fraction")
    return [
        found.verdict == "different",
        covers(fraction.interval, porosity_of_b - scenes.POROSITY),
        texstat.compare(*lots, **options, margin=MARGIN).verdict == "equivalent",
    ]


def _lot(first_seed: int, porosity: float) -> list[Array]:
    seeds = range(first_seed, first_seed + FIELDS_A_LOT)
    return [
        scenes.recorded(scenes.porous(scenes.pores(SHAPE, seed, porosity), seed)) for seed in seeds
    ]


STUDIES = (porosity, comparison, clustering)
