"""The verdicts of `assess`: the pure test's size and power, and what fails at the defaults."""

from collections.abc import Callable

import numpy as np

import texstat_cli as texstat
from benchmarks import scenes
from benchmarks.validation.study import ALPHA, SHAPE, Study, covers
from benchmarks.validation.textures import CLEAN, realisation
from texstat_cli.engine.arrays import Array

IMAGES = 200
POWER_IMAGES = 100
MICROGRAPH_IMAGES = 50
DRIFTS = {"mean": (0.03, 0.06, 0.12), "contrast": (0.01, 0.02, 0.04)}
TRENDS = ("ramp", "vignette", "step", "patch")


def _even(seed: int) -> Array:
    return scenes.porous(scenes.pores(SHAPE, seed), seed)


def _graded(seed: int) -> Array:
    return scenes.porous(scenes.graded_pores(SHAPE, seed, 0.1, 0.3), seed)


def _half_tinted(seed: int) -> Array:
    """Tint the left half, such that the luminance hardly shows it."""
    colour = _even(seed)[..., None].repeat(3, -1)
    colour[:, : SHAPE[1] // 2] *= np.array([1.15, 1.0, 0.6])
    return colour


# Each micrograph, and whether it ought to pass.
MICROGRAPHS: dict[str, tuple[Callable[[int], Array], str]] = {
    "Even": (_even, "pass"),
    "In colour": (lambda seed: scenes.tinted(_even(seed)), "pass"),
    "With resin and a scale bar": (lambda seed: scenes.mounted(_even(seed), seed), "pass"),
    "Corners at 85% of the light": (lambda seed: scenes.vignetted(_even(seed), 0.85), "pass"),
    "Corners at 20% of the light": (lambda seed: scenes.vignetted(_even(seed), 0.2), "fail"),
    "Porosity from 10% to 30%": (_graded, "fail"),
    "The same, corners at 85%": (lambda seed: scenes.vignetted(_graded(seed), 0.85), "fail"),
    "Half of it tinted": (_half_tinted, "fail"),
}


def false_alarms(study: Study) -> None:
    """Count the stationary textures that do not pass, and the intervals that cover."""
    rates = {name: study.means(_clean_trial, IMAGES, name) for name in CLEAN}
    rates["**All**"] = np.mean(list(rates.values()), 0)
    header = ["Texture", "`--tolerance 0` does not pass", "Bare slope rule rejects"]
    rows = ([name, *(f"{rate:.1%}" for rate in row)] for name, row in rates.items())
    study.page.publish("alarms", [*header, "Interval covers"], rows)


def power(study: Study) -> None:
    """Count the drifts that the pure test finds."""
    rows = []
    for trend_in, drifts in DRIFTS.items():
        for drift in drifts:
            found, reported, detectable = study.means(_drift_trial, POWER_IMAGES, trend_in, drift)
            rows.append([trend_in, drift, f"{found:.0%}", f"{reported:.3f}", f"{detectable:.3f}"])
    header = ["Trend in", "True drift", "Found", "Reported `drift`", "Reported `detectable`"]
    study.page.publish("power", header, rows)


def defaults(study: Study) -> None:
    """Count the micrographs that fail at the default settings, by the cause that is given."""
    rows = []
    for name, (_, ought) in MICROGRAPHS.items():
        rates = study.means(_micrograph_trial, MICROGRAPH_IMAGES, name)
        rows.append([name, ought, *(f"{rate:.0%}" for rate in rates)])
    header = ["Micrograph", "Ought to", "Passes", "Fails on the lighting", "Fails on the material"]
    study.page.publish("defaults", [*header, "Share left out"], rows)


def _clean_trial(seed: int, name: str) -> list[bool]:
    model, options = CLEAN[name]
    made = realisation(model, SHAPE, seed, options)
    found = texstat.assess(made.image, alpha=ALPHA, tolerance=0)
    return [
        found.verdict != "stationary",
        found.mean.slope > -1 or found.variance.slope > -0.5,
        covers(found.estimate.interval, made.truth.mean),
    ]


def _drift_trial(seed: int, trend_in: str, drift: float) -> list[float]:
    trend = {"trend": TRENDS[seed % len(TRENDS)], "trend_in": trend_in, "drift": drift}
    made = realisation("gaussian", SHAPE, seed, {"length": 3, **trend})
    found = texstat.assess(made.image, alpha=ALPHA, tolerance=0)
    check = found.mean if trend_in == "mean" else found.variance
    return [check.verdict == "nonstationary", check.drift, check.detectable]


def _micrograph_trial(seed: int, name: str) -> list[float]:
    found = texstat.assess(scenes.recorded(MICROGRAPHS[name][0](seed)))
    on_lighting = found.mean.verdict == "nonstationary" and found.mean.cause == "lighting"
    return [
        found.verdict == "stationary",
        on_lighting,
        found.verdict == "nonstationary" and not on_lighting,
        sum(part.share for part in found.left_out),
    ]


STUDIES = (false_alarms, power, defaults)
