"""Figures 1-7 and Table I of Blanc et al. 2008, and Figure 2 of Priebe 1996."""

from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

import texstat_cli as texstat
from benchmarks.validation.study import Study
from benchmarks.validation.textures import realisation
from texstat_cli.engine.arrays import Array
from texstat_cli.results.curve import CurveResult

IMAGES = 100
SCENES = 10
MOMENTS = ("mean", "variance")


class Process(NamedTuple):
    """A model of `synth`, and the paper's two slopes for it; None where it says only "slower"."""

    model: str
    options: dict[str, Any]
    slopes: tuple[float | None, float | None]


BLANC = {
    "1. Stochastic": Process("autoregressive", {}, (-1, -1)),
    "2. Harmonic, oblique": Process("harmonic", {"angle": 35}, (-2, -2)),
    "3. Harmonic, upright": Process("harmonic", {"angle": 0}, (-1, -1)),
    "4. Evanescent": Process("evanescent", {}, (-1.5, -0.5)),
    "5. Wold sum": Process("wold", {}, (-1, -0.5)),
    "6. Trend in contrast": Process("wold", {"trend": "ramp", "trend_in": "contrast"}, (-1, None)),
    "7. Trend in mean": Process("autoregressive", {"trend": "ramp"}, (None, -1)),
}
PRIEBE = {
    "Borrowed strength": {"method": "borrowed", "stride": 2},
    "Local likelihood": {"method": "local", "stride": 2},
    "The default": {},
}


def blanc(study: Study) -> None:
    """Measure the curves of the paper's seven processes."""
    figure = Figure((13, 5.9), layout="constrained")
    columns = figure.subplots(1 + len(MOMENTS), len(BLANC)).T
    rows = []
    for (top, *panels), (name, process) in zip(columns, BLANC.items(), strict=True):
        image = _image(0, process)
        top.imshow(image[::2, ::2] if "trend" in process.options else image[:128, :128], "gray")
        top.set(xticks=[], yticks=[])
        top.set_title(name, fontsize="medium")
        curves = study.trials(_curve, IMAGES, process)
        row = [name]
        for axes, moment, slope in zip(panels, MOMENTS, process.slopes, strict=True):
            _draw_curves(axes, curves, moment, slope)
            measured = np.median([getattr(curve, moment).slope for curve in curves])
            row += [f"{slope:g}" if slope else "slower", f"{measured:.2f}"]
        panels[-1].set_xlabel("n")
        rows.append(row)
    for axes, moment in zip(columns[0][1:], MOMENTS, strict=True):
        axes.set_ylabel(f"Var({moment})")
    study.page.publish_figure("blanc.png", figure)
    header = ["Figure", "Mean: paper", "measured", "Variance: paper", "measured"]
    study.page.publish("slopes", header, rows)


def priebe(study: Study) -> None:
    """Rank the pixels of the paper's scene by each method's score."""
    scenes = study.trials(_scanned_scene, SCENES)
    image, truth, scores = scenes[0]
    shown = {"Field": image, "Truth": truth}
    for title, score in scores.items():
        shown[title] = score >= np.nanquantile(score, 1 - truth.mean())
    figure = Figure((13, 2.9), layout="constrained")
    for axes, (title, picture) in zip(figure.subplots(1, len(shown)), shown.items(), strict=True):
        axes.imshow(picture, "gray")
        axes.set(title=title, xticks=[], yticks=[])
    study.page.publish_figure("priebe.png", figure)
    rows = []
    for title in PRIEBE:
        precisions = [_average_precision(scores[title], truth) for _, truth, scores in scenes]
        rows.append([title, f"{np.mean(precisions):.2f}"])
    study.page.publish("priebe", ["Method", "Average precision"], rows)


def _image(seed: int, process: Process) -> Array:
    return realisation(process.model, (512, 512), seed, process.options).image


def _curve(seed: int, process: Process) -> CurveResult:
    return texstat.curve(_image(seed, process))


def _draw_curves(axes: Axes, curves: list[CurveResult], moment: str, slope: float | None) -> None:
    n = curves[0].n
    values = np.array([getattr(curve, f"var_{moment}") for curve in curves])
    axes.fill_between(n, *np.percentile(values, (2.5, 97.5), 0), color="#c9dcf2")
    axes.loglog(n, values.mean(0), color="#17559c")
    if slope:
        axes.loglog(n[3:], values.mean(0)[-1] * (n[3:] / n[-1]) ** slope, "k--", lw=1)
    axes.tick_params(labelsize="x-small", which="both")


def _scanned_scene(seed: int) -> tuple[Array, Array, dict[str, Array]]:
    made = texstat.synth("priebe", 320, seed=seed, sweeps=30)
    scores = {title: texstat.scan(made.image, **options).score for title, options in PRIEBE.items()}
    return made.image, made.anomalies, scores


def _average_precision(score: Array, truth: Array) -> float:
    order = np.argsort(-np.nan_to_num(score).ravel())
    ranks = np.flatnonzero(truth.ravel()[order]) + 1
    return float(np.mean(np.arange(1, len(ranks) + 1) / ranks))


STUDIES = (blanc, priebe)
