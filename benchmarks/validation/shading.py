"""The error that `correct` leaves."""

import numpy as np

import texstat_cli as texstat
from benchmarks import scenes
from benchmarks.validation.study import Study

IMAGES = 4
SIDE = 1024
MODELS = ("gaussian", "two-phase", "grains")
MOSAIC = "mosaic, with `--tiles`"
SHADINGS = ("none", "ramp", "vignette", MOSAIC)


def correction(study: Study) -> None:
    """Compare corrected images with the same textures under even light."""
    rows = []
    for shading in SHADINGS:
        errors = (study.means(_trial, IMAGES, model, shading) for model in MODELS)
        rows.append([shading, *(f"{ours:.3f} ({moving:.3f})" for ours, moving in errors)])
    study.page.publish("correction", ["Shading", *MODELS], rows)


def _trial(seed: int, model: str, shading: str) -> list[float]:
    options = {"seed": seed, "dtype": "float32", "level": 6, "blur": 0.8, "noise": 0.1}
    truth = texstat.synth(model, SIDE, **options).image
    shaded = truth
    if shading == MOSAIC:
        shaded = scenes.stitched(truth, 4, corners=0.7)
    elif shading != "none":
        shaded = texstat.synth(model, SIDE, **options, trend=shading, drift=0.7).image
    results = (
        texstat.correct(shaded, tiles=shading == MOSAIC),
        texstat.correct(shaded, method="local"),
    )
    correlations = (np.corrcoef(result.image.ravel(), truth.ravel())[0, 1] for result in results)
    return [np.sqrt(max(0, 1 - correlation**2)) for correlation in correlations]


STUDIES = (correction,)
