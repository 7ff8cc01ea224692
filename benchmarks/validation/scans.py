"""The false alarms and the power of `scan`, on images and on series."""

import numpy as np

import texstat_cli as texstat
from benchmarks.validation.study import ALPHA, SHAPE, Study
from benchmarks.validation.textures import CLEAN, realisation

IMAGES = 60
PLANTED_IMAGES = 30
SERIES = 100
SERIES_LENGTH = 400
# A change is placed if it is found within this many values of the truth.
NEAR = 10
PLANTED = {
    "Twice as coarse": texstat.Texture("gaussian", {"length": 6}),
    "Twice as fine": texstat.Texture("gaussian", {"length": 1.5}),
    "Elongated": texstat.Texture("gaussian", {"length": 2, "anisotropy": 2.5}),
}
# The correlation of neighbours, and the step in standard deviations.
STEPS = ((0.0, 0.0), (0.6, 0.0), (0.0, 1.0), (0.6, 1.5))


def scan_alarms(study: Study) -> None:
    """Count the stationary textures that get a region."""
    rates = {name: study.means(_clean_trial, IMAGES, name) for name in CLEAN}
    rates["**All**"] = np.mean(list(rates.values()), 0)
    rows = ([name, *(f"{rate:.1%}" for rate in row)] for name, row in rates.items())
    study.page.publish("scan-alarms", ["Texture", "`scan` flags", "`borrowed` flags"], rows)


def planted(study: Study) -> None:
    """Count the discs of another texture that are found, and score their outlines."""
    rows = []
    for name in PLANTED:
        found, overlap = study.means(_planted_trial, PLANTED_IMAGES, name)
        rows.append([name, f"{found:.0%}", f"{overlap:.2f}"])
    study.page.publish("planted", ["Planted disc", "Found", "Intersection over union"], rows)


def series(study: Study) -> None:
    """Count the series in which a change is found, with a step and without."""
    rows = []
    for correlation, step in STEPS:
        flagged, placed = study.means(_series_trial, SERIES, correlation, step)
        rows.append([correlation, step, f"{flagged:.0%}", f"{placed:.0%}" if step else ""])
    header = ["Correlation of neighbours", "Step", "Flagged", f"Placed within {NEAR} values"]
    study.page.publish("series", header, rows)


def _clean_trial(seed: int, name: str) -> list[bool]:
    model, options = CLEAN[name]
    image = realisation(model, SHAPE, seed, options).image
    return [
        bool(texstat.scan(image, alpha=ALPHA).regions),
        bool(texstat.scan(image, alpha=ALPHA, method="borrowed").regions),
    ]


def _planted_trial(seed: int, name: str) -> list[float]:
    made = texstat.synth(
        "gaussian", SHAPE, seed=seed, length=3, second=PLANTED[name], anomalies=1, anomaly_radius=30
    )
    outlined = texstat.scan(made.image, alpha=ALPHA).labels > 0
    overlap = (outlined & made.anomalies).sum() / (outlined | made.anomalies).sum()
    return [overlap > 0, overlap]


def _series_trial(seed: int, correlation: float, step: float) -> list[bool]:
    values = realisation("autoregressive", (SERIES_LENGTH,), seed, {"rho": correlation}).image
    change = np.random.default_rng(seed).integers(SERIES_LENGTH // 4, 3 * SERIES_LENGTH // 4)
    found = texstat.scan(values + step * (np.arange(SERIES_LENGTH) > change), alpha=ALPHA)
    flagged = found.verdict == "nonhomogeneous"
    return [flagged, flagged and abs(found.changepoint.index - change) <= NEAR]


STUDIES = (scan_alarms, planted, series)
