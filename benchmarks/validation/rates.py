"""False alarms, coverage, power, and the error left by a correction."""

from collections.abc import Callable
from multiprocessing.pool import Pool

import numpy as np

import texstat_cli as texstat
from benchmarks.pages import publish
from texstat_cli import Texture
from texstat_cli.engine.threads import THREADS

ALPHA, SHAPE, IMAGES, TRIALS = 0.05, (384, 448), 200, 40
CLEAN = {
    "White noise": ("white", {}),
    "Autoregressive": ("autoregressive", {"rho": 0.8}),
    "Gaussian, elongated": ("gaussian", {"anisotropy": 4, "angle": 30}),
    "Two-phase": ("two-phase", {}),
    "Sparse discs": ("discs", {"fraction": 0.03, "radius": 4}),
    "Fibres": ("fibres", {"length": 24, "scatter": 30}),
    "Grains": ("grains", {}),
    "Harmonic": ("harmonic", {"noise": 0.4}),
    "Evanescent": ("evanescent", {"noise": 0.3}),
    "Wold sum": ("wold", {}),
}
DRIFTS = {"mean": (0.03, 0.06, 0.12), "contrast": (0.01, 0.02, 0.04)}
TRENDS = ("ramp", "vignette", "step", "patch")
PLANTED = {
    "Twice as coarse": Texture("gaussian", {"length": 6}),
    "Twice as fine": Texture("gaussian", {"length": 1.5}),
    "Elongated": Texture("gaussian", {"length": 2, "anisotropy": 2.5}),
}


def one_thread() -> None:
    THREADS.set(1)


def over_seeds(pool: Pool, trial: Callable, count: int, *arguments: object) -> np.ndarray:
    return np.mean(pool.starmap(trial, [(seed, *arguments) for seed in range(count)]), 0)


def clean_trial(seed: int, name: str) -> list[bool]:
    model, options = CLEAN[name]
    period = (
        {"period": np.random.default_rng(seed).uniform(8, 21)}
        if model in ("harmonic", "evanescent", "wold")
        else {}
    )
    made = texstat.synth(model, SHAPE, seed=seed, dtype="float32", **options, **period)
    found = texstat.assess(made.image, alpha=ALPHA)
    return [
        found.verdict != "stationary",
        found.mean.slope > -1 or found.variance.slope > -0.5,
        found.estimate.interval[0] <= made.truth.mean <= found.estimate.interval[1],
        bool(texstat.scan(made.image, alpha=ALPHA).regions),
        bool(texstat.scan(made.image, alpha=ALPHA, method="borrowed").regions),
    ]


def false_alarms(pool: Pool) -> None:
    rates = {name: over_seeds(pool, clean_trial, IMAGES, name) for name in CLEAN}
    rates["**All**"] = np.mean(list(rates.values()), 0)
    header = [
        "Texture",
        "`assess` does not pass",
        "Bare slope rule rejects",
        "Interval covers",
        "`scan` flags",
        "`borrowed` flags",
    ]
    publish(
        "validation.md",
        "alarms",
        header,
        ([name, *(f"{rate:.1%}" for rate in row)] for name, row in rates.items()),
    )


def drift_trial(seed: int, trend_in: str, drift: float) -> list[float]:
    made = texstat.synth(
        "gaussian",
        SHAPE,
        seed=seed,
        length=3,
        trend=TRENDS[seed % 4],
        trend_in=trend_in,
        drift=drift,
        dtype="float32",
    )
    found = texstat.assess(made.image, alpha=ALPHA)
    check = found.mean if trend_in == "mean" else found.variance
    return [check.verdict == "nonstationary", check.drift, check.detectable]


def power(pool: Pool) -> None:
    rows = []
    for trend_in, drifts in DRIFTS.items():
        for drift in drifts:
            found, reported, detectable = over_seeds(pool, drift_trial, IMAGES, trend_in, drift)
            rows.append([trend_in, drift, f"{found:.0%}", f"{reported:.3f}", f"{detectable:.3f}"])
    publish(
        "validation.md",
        "power",
        ["Trend in", "True drift", "Found", "Reported `drift`", "Reported `detectable`"],
        rows,
    )


def planted_trial(seed: int, name: str) -> list[float]:
    made = texstat.synth(
        "gaussian", SHAPE, seed=seed, length=3, second=PLANTED[name], anomalies=1, anomaly_radius=30
    )
    outlined = texstat.scan(made.image, alpha=ALPHA).labels > 0
    overlap = (outlined & made.anomalies).sum() / (outlined | made.anomalies).sum()
    return [overlap > 0, overlap]


def scan_power(pool: Pool) -> None:
    found = {name: over_seeds(pool, planted_trial, TRIALS, name) for name in PLANTED}
    rows = ([name, f"{rate:.0%}", f"{overlap:.2f}"] for name, (rate, overlap) in found.items())
    publish("validation.md", "planted", ["Planted disc", "Found", "Intersection over union"], rows)


def correction_trial(seed: int, model: str, trend: str | None) -> list[float]:
    options = {"seed": seed, "dtype": "float32", "level": 6, "blur": 0.8, "noise": 0.1}
    truth = texstat.synth(model, 1024, **options).image
    shaded = texstat.synth(model, 1024, **options, trend=trend, drift=0.7).image if trend else truth
    outputs = (texstat.correct(shaded, method=method).image for method in ("auto", "local"))
    return [
        np.sqrt(max(0, 1 - np.corrcoef(output.ravel(), truth.ravel())[0, 1] ** 2))
        for output in outputs
    ]


def correction(pool: Pool) -> None:
    models = ("gaussian", "two-phase", "grains")
    rows = (
        [
            trend or "none",
            *(
                "{:.3f} ({:.3f})".format(*over_seeds(pool, correction_trial, 4, model, trend))
                for model in models
            ),
        ]
        for trend in (None, "ramp", "vignette", "patch")
    )
    publish("validation.md", "correction", ["Shading", *models], rows)
