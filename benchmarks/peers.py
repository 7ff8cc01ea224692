"""The peers that pip installs, on the same arrays in the same run: time, and error against the truth."""

import time
from collections.abc import Callable, Iterator
from importlib.metadata import version

import gstools
import numpy as np
import porespy
import SimpleITK
from skimage import restoration
from sklearn import metrics, mixture

import texstat_cli as texstat
from benchmarks.pages import machine, publish

SIDE, REPEATS = 1024, 3
# A tool takes a seed's input, and its output is scored against that seed's truth.
Tools = dict[str, Callable[[np.ndarray], object]]
Row = tuple[str, str, str, str]


def race(
    job: str, tools: Tools, make: Callable[[int], tuple], error: Callable[..., float]
) -> Iterator[Row]:
    """The first seed warms each tool up, and is scored but not timed."""
    cases, ours = [make(seed) for seed in range(REPEATS + 1)], None
    for name, tool in tools.items():
        times, errors = [], []
        for given, truth in cases:
            start = time.perf_counter()
            output = tool(given)
            times.append(time.perf_counter() - start)
            errors.append(error(output, truth))
        seconds = float(np.median(times[1:]))
        ours = ours or seconds
        yield (
            job if seconds == ours else "",
            name,
            f"{seconds:.3f} s ({seconds / ours:.1f}×)",
            f"{np.mean(errors):.3f}",
        )


def range_by_gstools(image: np.ndarray) -> float:
    variogram = gstools.vario_estimate_axis(image.astype(float), "x")[:30]
    model = gstools.Gaussian(dim=2)
    model.fit_variogram(np.arange(30), variogram, nugget=False)
    return 4 * model.len_scale**2


def range_by_porespy(image: np.ndarray) -> float:
    """Equation 11 on the subdomains that PoreSpy draws to show a representative volume."""
    phase = image > np.median(image)
    found = porespy.metrics.rev_porosity(phase, n=1000)
    middling = (found.volume > 1000) & (found.volume < phase.size / 16)
    # Cutting a Gaussian field of this covariance at its median leaves 0.693 of its integral range.
    return float(
        np.mean(((found.porosity - phase.mean()) ** 2 * found.volume)[middling])
        / phase.var()
        / 0.693
    )


def scan_by_scikit_learn(image: np.ndarray) -> np.ndarray:
    """The quick way with its mixtures: each window's mean log density under the global fit."""
    from scipy import ndimage

    values = image.reshape(-1, 1).astype(float)
    model = mixture.GaussianMixture(6, random_state=0).fit(values[::32])
    return -ndimage.uniform_filter(model.score_samples(values).reshape(image.shape), 11)


def by_n4(image: np.ndarray) -> np.ndarray:
    whole, n4 = SimpleITK.GetImageFromArray(image), SimpleITK.N4BiasFieldCorrectionImageFilter()
    small = SimpleITK.Shrink(whole, [4, 4])
    n4.Execute(small, small > -np.inf)
    return image / np.exp(SimpleITK.GetArrayFromImage(n4.GetLogBiasFieldAsImage(whole)))


def gaussian(seed: int) -> np.ndarray:
    return texstat.synth("gaussian", SIDE, seed=seed, dtype="float32").image


def main() -> None:
    y, x = np.ogrid[-1 : 1 : SIDE * 1j, -1 : 1 : SIDE * 1j]
    lamp = ((1 + 0.17 * (x**2 + y**2)) ** -2 * (1 + 0.1 * x)).astype(np.float32)
    field = gstools.SRF(gstools.Gaussian(dim=2, len_scale=4, rescale=1))
    rows = [
        *race(
            "Integral range: relative error",
            {
                "`assess`": lambda image: (
                    texstat.assess(image, checks=["mean"]).estimate.integral_range
                ),
                "GSTools variogram": range_by_gstools,
                "PoreSpy subdomains": range_by_porespy,
            },
            lambda seed: (gaussian(seed), 16 * np.pi),
            lambda found, truth: abs(found / truth - 1),
        ),
        *race(
            "Gaussian field: error in the correlation at lag 4",
            {
                "`synth`": gaussian,
                "GSTools": lambda seed: field.structured([np.arange(SIDE)] * 2, seed=seed),
            },
            lambda seed: (seed, np.exp(-1)),
            lambda image, truth: abs(np.mean(image[4:] * image[:-4]) - truth),
        ),
        *race(
            "Priebe's scene: 1 - average precision",
            {
                "`scan`": lambda image: texstat.scan(image).score,
                "`scan`, borrowed": lambda image: texstat.scan(image, method="borrowed").score,
                "scikit-learn mixture": scan_by_scikit_learn,
            },
            lambda seed: ((made := texstat.synth("priebe", SIDE, seed=seed)).image, made.anomalies),
            lambda score, truth: (
                1 - metrics.average_precision_score(truth.ravel(), np.nan_to_num(score).ravel())
            ),
        ),
        *race(
            "Vignette: error in standard deviations",
            {
                "`correct`": lambda image: texstat.correct(image).image,
                "SimpleITK N4, shrunk by 4": by_n4,
                "scikit-image rolling ball": lambda image: (
                    image - restoration.rolling_ball(image, radius=50)
                ),
            },
            lambda seed: ((6 + gaussian(seed)).clip(0.01) * lamp, gaussian(seed)),
            lambda image, truth: np.sqrt(1 - np.corrcoef(image.ravel(), truth.ravel())[0, 1] ** 2),
        ),
    ]
    versions = ", ".join(
        f"{name} {version(name)}"
        for name in ("gstools", "porespy", "scikit-learn", "scikit-image", "SimpleITK")
    )
    publish(
        "benchmarks.md", "peers", ["Job", "Tool", "Time", "Error"], rows, f"{machine()} {versions}."
    )


if __name__ == "__main__":
    main()
