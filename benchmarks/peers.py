"""Time texstat and its peers on the same arrays, and score each against the truth."""

import functools
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

import gstools
import numpy as np
import porespy
import SimpleITK
from scipy import ndimage
from skimage import feature, filters, restoration
from sklearn import ensemble, metrics, mixture

import texstat_cli as texstat
from benchmarks import scenes
from benchmarks.pages import Page, machine
from texstat_cli.engine.arrays import Array
from texstat_cli.engine.field import Field
from texstat_cli.engine.rows import whole
from texstat_cli.methods.measure.intercepts import mean_intercepts
from texstat_cli.methods.prepare.phases.stages import segment
from texstat_cli.methods.prepare.specimen import Specimen
from texstat_cli.report.text import number
from texstat_cli.settings.assess import AssessSettings

SIDE = 1024
QUICK_SIDE = 256
# The first warms each tool up, and is scored but not timed.
SEEDS = range(4)
PEERS = ("gstools", "porespy", "scikit-learn", "scikit-image", "SimpleITK")
THREE_LEVELS = np.array([50, 120, 190])
# Of synth's Gaussian field, whose correlation is exp(-(h / 4)²).
CORRELATION_LENGTH = 4
INTEGRAL_RANGE = np.pi * CORRELATION_LENGTH**2


@dataclass(frozen=True)
class Race:
    """One job: `case` makes an input and its truth, and `error` scores an output against that.

    The other `tools` are timed against the first. Its images are `scale` times as wide as usual.
    """

    job: str
    case: Callable[[int, int], tuple[Any, Any]]
    error: Callable[[Any, Any], float]
    tools: dict[str, Callable[[Any], Any]]
    scale: int = 1

    def rows(self, side: int) -> Iterator[list[str]]:
        """Run each tool, and give its median time and its mean error."""
        cases = [self.case(self.scale * side, seed) for seed in SEEDS]
        medians = []
        for name, tool in self.tools.items():
            times = []
            errors = []
            for given, truth in cases:
                start = time.perf_counter()
                output = tool(given)
                times.append(time.perf_counter() - start)
                errors.append(self.error(output, truth))
            medians.append(np.median(times[1:]))
            timing = f"{medians[-1]:.3f} s ({number(medians[-1] / medians[0], 2)}×)"
            yield [self.job if len(medians) == 1 else "", name, timing, f"{np.mean(errors):.4f}"]


def _relative_error(found: float, truth: float) -> float:
    return abs(found / truth - 1)


def _three_phases(side: int, seed: int, corners: float) -> tuple[Array, Array]:
    """Image 8% of pores in a solid of two phases, under a light that `corners` dims."""
    solid = texstat.synth("two-phase", side, seed=seed + 100, length=8).image
    phases = np.where(scenes.pores((side, side), seed, 0.08), 0, 1 + (solid > solid.min()))
    scene = scenes.vignetted(scenes.imaged(THREE_LEVELS[phases], seed, noise=14), corners)
    return scenes.recorded(scene), phases


def _segment(image: Array) -> Array:
    rule = AssessSettings(threshold="auto:3").threshold_rule
    return whole(segment(Specimen(Field(image)), rule).field.values)


def _multi_otsu(image: Array) -> Array:
    return np.digitize(image, filters.threshold_multiotsu(image, 3), right=True)


def _smoothed_multi_otsu(image: Array) -> Array:
    return _multi_otsu(filters.gaussian(image, 1))


def _intercept(inside: Array) -> float:
    return mean_intercepts(Field(inside.view(np.uint8)), [1])[0].length


def _chords_by_porespy(inside: Array) -> float:
    chords = (porespy.filters.apply_chords(inside, axis=axis) for axis in (0, 1))
    return float(np.concatenate([porespy.metrics.chord_counts(each) for each in chords]).mean())


def _gaussian(side: int, seed: int) -> Array:
    return texstat.synth("gaussian", side, seed=seed, dtype="float32").image


def _gaussian_by_gstools(side: int, seed: int) -> Array:
    model = gstools.Gaussian(dim=2, len_scale=CORRELATION_LENGTH, rescale=1)
    return gstools.SRF(model).structured([np.arange(side)] * 2, seed=seed)


def _range_by_gstools(image: Array) -> float:
    variogram = gstools.vario_estimate_axis(image.astype(float), "x")[:30]
    model = gstools.Gaussian(dim=2)
    model.fit_variogram(np.arange(30), variogram, nugget=False)
    return 4 * model.len_scale**2


def _range_by_porespy(image: Array) -> float:
    """Apply equation 11 of Blanc et al. to the subdomains that PoreSpy draws."""
    phase = image > np.median(image)
    found = porespy.metrics.rev_porosity(phase, n=1000)
    middling = (found.volume > 1000) & (found.volume < phase.size / 16)
    ranges = (found.porosity - phase.mean()) ** 2 * found.volume / phase.var()
    # Cutting a Gaussian field of this covariance at its median leaves ln 2 of its integral range.
    return float(ranges[middling].mean() / np.log(2))


def _priebe(side: int, seed: int) -> tuple[Array, Array]:
    made = texstat.synth("priebe", side, seed=seed)
    return made.image, made.anomalies


def _scan_by_scikit_learn(image: Array) -> Array:
    """Take each window's mean log density under a mixture that is fitted to the whole."""
    values = image.reshape(-1, 1).astype(float)
    model = mixture.GaussianMixture(6, random_state=0).fit(values[::32])
    return -ndimage.uniform_filter(model.score_samples(values).reshape(image.shape), 11)


def _imprecision(score: Array, truth: Array) -> float:
    return 1 - metrics.average_precision_score(truth.ravel(), np.nan_to_num(score).ravel())


def _shaded(side: int, seed: int) -> tuple[Array, Array]:
    y, x = np.ogrid[-1 : 1 : side * 1j, -1 : 1 : side * 1j]
    lamp = (1 + 0.17 * (x**2 + y**2)) ** -2 * (1 + 0.1 * x)
    truth = _gaussian(side, seed)
    return (6 + truth).clip(0.01) * lamp.astype(np.float32), truth


def _flatten_by_n4(image: Array) -> Array:
    full = SimpleITK.GetImageFromArray(image)
    small = SimpleITK.Shrink(full, [4, 4])
    n4 = SimpleITK.N4BiasFieldCorrectionImageFilter()
    n4.Execute(small, small > -np.inf)
    return image / np.exp(SimpleITK.GetArrayFromImage(n4.GetLogBiasFieldAsImage(full)))


def _textures(side: int, seed: int) -> tuple[tuple[Array, Array, Array], Array]:
    """Give a labelled example and a picture, of two phases that differ only in their texture."""

    def picture(side: int, seed: int) -> tuple[Array, Array]:
        phases = texstat.synth("two-phase", side, seed=seed, length=40).image
        phases = (phases > phases.min()).astype(np.uint8)
        grain = (texstat.synth("gaussian", side, seed=seed + n, length=n).image for n in (1, 3))
        return np.where(phases, *grain), phases

    image, truth = picture(side, seed)
    return (*picture(side // 4, seed + 100), image), truth


def _by_examples(case: tuple[Array, Array, Array]) -> Array:
    return texstat.assess(case[2], examples=[case[:2]], checks="mean").labels


def _by_forest(case: tuple[Array, Array, Array]) -> Array:
    example, labels, image = case
    taught, seen = (
        feature.multiscale_basic_features(each, sigma_min=1, sigma_max=16)
        for each in (example, image)
    )
    forest = ensemble.RandomForestClassifier(50, max_depth=10, max_samples=0.05, n_jobs=-1)
    forest.fit(taught.reshape(labels.size, -1), labels.ravel())
    return forest.predict(seen.reshape(image.size, -1)).reshape(image.shape)


def _two_point(inside: Array) -> tuple[Array, Array]:
    found = texstat.curve(inside, sides=[64, 128], correlation=True).correlation
    return np.array(found.lag), np.array(found.probabilities["1"])


def _two_point_by_porespy(inside: Array) -> tuple[Array, Array]:
    found = porespy.metrics.two_point_correlation(inside, bins=np.arange(len(inside) // 4))
    return found.distance, found.probability_scaled


def _two_point_error(found: tuple[Array, Array], _: None) -> float:
    """A Gaussian field that is cut at 0 has S2 = 1/4 + asin(rho) / 2 pi."""
    lags = np.arange(1, 25)
    truth = 0.25 + np.arcsin(np.exp(-((lags / CORRELATION_LENGTH) ** 2))) / (2 * np.pi)
    return float(np.abs(np.interp(lags, *found) - truth).max())


SEGMENTERS = {
    "`--threshold auto:3`": _segment,
    "scikit-image multi-Otsu": _multi_otsu,
    "The same, after a Gaussian filter": _smoothed_multi_otsu,
}
RACES = (
    *(
        Race(
            f"Three phases, {light}: share of pixels misplaced",
            functools.partial(_three_phases, corners=corners),
            lambda phases, truth: np.mean(phases != truth),
            SEGMENTERS,
        )
        for light, corners in (("even light", 1.0), ("vignetted", 0.7))
    ),
    Race(
        "The same, four times as wide",
        functools.partial(_three_phases, corners=0.7),
        lambda phases, truth: np.mean(phases != truth),
        SEGMENTERS,
        scale=4,
    ),
    Race(
        "Two textures, from one example, twice as wide: share of pixels misplaced",
        _textures,
        lambda phases, truth: np.mean(phases != truth),
        {"`--examples`": _by_examples, "scikit-image features and a forest": _by_forest},
        scale=2,
    ),
    Race(
        "Two-point probability: largest error",
        lambda side, seed: (_gaussian(side, seed) > 0, None),
        _two_point_error,
        {"`curve --correlation`": _two_point, "PoreSpy": _two_point_by_porespy},
    ),
    Race(
        "Mean intercept: relative error",
        lambda side, seed: (scenes.pores((side, side), seed), scenes.pore_intercept()),
        _relative_error,
        {
            "Intercepts alone": _intercept,
            "The whole of `assess`": lambda inside: (
                texstat.assess(inside).phases[1].intercept.length
            ),
            "PoreSpy chords, both axes": _chords_by_porespy,
        },
    ),
    Race(
        "Integral range: relative error",
        lambda side, seed: (_gaussian(side, seed), INTEGRAL_RANGE),
        _relative_error,
        {
            "`assess`": lambda image: texstat.assess(image, checks="mean").estimate.integral_range,
            "GSTools variogram": _range_by_gstools,
            "PoreSpy subdomains": _range_by_porespy,
        },
    ),
    Race(
        "Gaussian field of half the side: error in the correlation at lag 4",
        lambda side, seed: ((side // 2, seed), np.exp(-1)),
        lambda image, truth: abs(np.mean(image[4:] * image[:-4]) - truth),
        {
            "`synth`": lambda case: _gaussian(*case),
            "GSTools": lambda case: _gaussian_by_gstools(*case),
        },
    ),
    Race(
        "Priebe's scene: 1 - average precision",
        _priebe,
        _imprecision,
        {
            "`scan`": lambda image: texstat.scan(image).score,
            "`scan`, borrowed": lambda image: texstat.scan(image, method="borrowed").score,
            "scikit-learn mixture": _scan_by_scikit_learn,
        },
    ),
    Race(
        "Vignette: error in standard deviations",
        _shaded,
        lambda image, truth: np.sqrt(1 - np.corrcoef(image.ravel(), truth.ravel())[0, 1] ** 2),
        {
            "`correct`": lambda image: texstat.correct(image).image,
            "SimpleITK N4, shrunk by 4": _flatten_by_n4,
            "scikit-image rolling ball": lambda image: (
                image - restoration.rolling_ball(image, radius=50)
            ),
        },
    ),
)


def main() -> None:
    """Run every race, and publish the table."""
    page = Page.from_command_line("benchmarks.md", __doc__)
    rows = [row for race in RACES for row in race.rows(QUICK_SIDE if page.quick else SIDE)]
    versions = ", ".join(f"{name} {version(name)}" for name in PEERS)
    page.publish("peers", ["Job", "Tool", "Time", "Error"], rows, f"{machine()} {versions}.")


if __name__ == "__main__":
    main()
