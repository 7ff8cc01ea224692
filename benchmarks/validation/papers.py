"""Figures 1-7 and Table I of Blanc et al. 2008, and Figure 2 of Priebe 1996."""

from multiprocessing.pool import Pool

import numpy as np
from matplotlib.figure import Figure

import texstat_cli as texstat
from benchmarks.pages import DOCS, publish
from texstat_cli.results.curve import CurveResult

IMAGES, SCENES = 100, 10
# The model and its options, and the paper's slopes; None where it says only "slower".
BLANC = {
    "1. Stochastic": ("autoregressive", {}, -1, -1),
    "2. Harmonic, oblique": ("harmonic", {"angle": 35}, -2, -2),
    "3. Harmonic, upright": ("harmonic", {"angle": 0}, -1, -1),
    "4. Evanescent": ("evanescent", {}, -1.5, -0.5),
    "5. Wold sum": ("wold", {}, -1, -0.5),
    "6. Trend in contrast": ("wold", {"trend": "ramp", "trend_in": "contrast"}, -1, None),
    "7. Trend in mean": ("autoregressive", {"trend": "ramp"}, None, -1),
}


def realisation(name: str, seed: int) -> np.ndarray:
    model, options, *_ = BLANC[name]
    period = (
        {} if model == "autoregressive" else {"period": np.random.default_rng(seed).uniform(8, 21)}
    )
    return texstat.synth(model, seed=seed, dtype="float32", **options, **period).image


def measure(name: str, seed: int) -> CurveResult:
    return texstat.curve(realisation(name, seed))


def blanc(pool: Pool) -> None:
    figure, rows = Figure((13, 5.9), layout="constrained"), []
    for (image, *panels), (name, (_, _, *expected)) in zip(
        figure.subplots(3, len(BLANC)).T, BLANC.items(), strict=True
    ):
        curves = pool.starmap(measure, [(name, seed) for seed in range(IMAGES)])
        image.imshow(
            realisation(name, 0)[::2, ::2] if "Trend" in name else realisation(name, 0)[:128, :128],
            "gray",
        )
        image.set(xticks=[], yticks=[])
        image.set_title(name, fontsize="medium")
        row, n = [name], curves[0].n
        for axes, moment, slope in zip(panels, ("mean", "variance"), expected, strict=True):
            values = np.array([getattr(curve, f"var_{moment}") for curve in curves])
            axes.fill_between(n, *np.percentile(values, (2.5, 97.5), 0), color="#c9dcf2")
            axes.loglog(n, values.mean(0), color="#17559c")
            if slope:
                axes.loglog(n[3:], values.mean(0)[-1] * (n[3:] / n[-1]) ** slope, "k--", lw=1)
            axes.tick_params(labelsize="x-small", which="both")
            axes.set(
                xlabel="n" if moment == "variance" else "",
                ylabel=f"Var({moment})" if not rows else "",
            )
            row += [
                slope or "slower",
                f"{np.median([getattr(curve, moment).slope for curve in curves]):.2f}",
            ]
        rows.append(row)
    figure.savefig(DOCS / "figures/blanc.png", dpi=90)
    publish(
        "validation.md",
        "slopes",
        ["Figure", "Mean: paper", "measured", "Variance: paper", "measured"],
        rows,
    )


def average_precision(score: np.ndarray, truth: np.ndarray) -> float:
    ranks = np.flatnonzero(truth.ravel()[np.argsort(-np.nan_to_num(score).ravel())]) + 1
    return float(np.mean(np.arange(1, len(ranks) + 1) / ranks))


def priebe() -> None:
    scenes = [texstat.synth("priebe", 320, seed=seed, sweeps=30) for seed in range(SCENES)]
    methods = {
        "Borrowed strength": "borrowed",
        "Local likelihood": "local",
        "The default": "texture",
    }
    scores = {
        title: [
            texstat.scan(
                scene.image, method=method, stride=None if method == "texture" else 2
            ).score
            for scene in scenes
        ]
        for title, method in methods.items()
    }
    shown = {"Field": scenes[0].image, "Truth": scenes[0].anomalies}
    shown |= {
        title: maps[0] >= np.nanquantile(maps[0], 1 - scenes[0].anomalies.mean())
        for title, maps in scores.items()
    }
    figure = Figure((13, 2.9), layout="constrained")
    for axes, (title, picture) in zip(figure.subplots(1, len(shown)), shown.items(), strict=True):
        axes.imshow(picture, "gray")
        axes.set(title=title, xticks=[], yticks=[])
    figure.savefig(DOCS / "figures/priebe.png", dpi=90)
    truths = [scene.anomalies for scene in scenes]
    rows = (
        [title, f"{np.mean(list(map(average_precision, maps, truths))):.2f}"]
        for title, maps in scores.items()
    )
    publish("validation.md", "priebe", ["Method", "Average precision"], rows)
