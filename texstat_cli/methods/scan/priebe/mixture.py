"""Normal mixtures: the global fit, and the integrals of their terms' products."""

import math

import numpy as np

from texstat_cli.engine.arrays import NEGLIGIBLE, Array
from texstat_cli.engine.sampling import SAMPLED
from texstat_cli.errors import InputError
from texstat_cli.results.scan import Mixture, normal_density

# Terms are added over the first values, at most one for each block.
BLOCK = 32
BLOCKS = 128
MOST_TERMS = 10
# A term is added if over this share of a block is over `COVER` standard deviations from every term.
UNCOVERED = 0.1
COVER = 1.5
# As shares of the field's standard deviation: that of a new term, which none exceeds while terms
# are being added, or the first would spread over all the data; and the least that any may have.
NEW_SPREAD = 0.35
LEAST_SPREAD = 0.1
# Plain EM steps on the whole sample. Few, so that terms which the data do not need stay in place.
POLISH = 15
# A smaller sample gets more, up to as many as settle it.
SETTLED = 100
# EM cannot move a weight away from 0.
LEAST_WEIGHT = 1e-4


def adaptive_mixture(sample: Array) -> Mixture:
    """Fit a block-recursive adaptive mixture (section 2.4)."""
    centre = float(sample.mean(dtype=float))
    unit = float(sample.std(dtype=float))
    if not unit:
        raise InputError("is constant: there is no texture to analyse.")
    # The recursion depends on the order, so the sorted values are met in a golden-ratio walk.
    walk = np.argsort(np.argsort((0.5 + np.arange(len(sample)) * (math.sqrt(5) - 1) / 2) % 1))
    values = (np.sort(sample)[walk].astype(float) - centre) / unit
    # A term is no narrower than the rounding of integers, or it would settle on one level;
    # nor than a histogram's bins, or it would settle on a few values of a short series.
    floor = max(LEAST_SPREAD, len(values) ** (-1 / 3), 0.5 / unit * (sample.dtype.kind != "f")) ** 2
    sums = _new_term(float(values[0]))
    blocks = min(BLOCKS, max(len(values) // BLOCK, MOST_TERMS))
    for block in np.array_split(values[: BLOCKS * BLOCK], blocks):
        mixture = _from_sums(sums, floor, NEW_SPREAD**2)
        far = block[((block[:, None] - mixture.means) ** 2 > COVER**2 * mixture.variances).all(1)]
        if len(far) > UNCOVERED * len(block) and sums.shape[1] < MOST_TERMS:
            sums = np.hstack([sums, _new_term(float(far[0]))])
        sums = sums + _expected_sums(block, _from_sums(sums, floor, NEW_SPREAD**2))
    for _ in range(min(POLISH * SAMPLED // len(values), SETTLED)):
        sums = _expected_sums(values, _from_sums(sums, floor)) + NEGLIGIBLE * sums
    mixture = _from_sums(sums, floor)
    order = np.argsort(mixture.means)
    return Mixture(
        mixture.weights[order],
        centre + unit * mixture.means[order],
        unit**2 * mixture.variances[order],
    )


def _new_term(value: float) -> Array:
    """As if it had already seen two values."""
    return np.array([[2], [2 * value], [2 * (value**2 + NEW_SPREAD**2)]])


def _from_sums(sums: Array, floor: float, ceiling: float = math.inf) -> Mixture:
    means = sums[1] / sums[0]
    weights = np.maximum(sums[0] / sums[0].sum(), LEAST_WEIGHT)
    variances = np.maximum(np.minimum(sums[2] / sums[0] - means**2, ceiling), floor)
    return Mixture(weights / weights.sum(), means, variances)


def _expected_sums(values: Array, mixture: Mixture) -> Array:
    shares = relative_densities(values, mixture) * mixture.weights
    powers = np.array([np.ones_like(values), values, values**2])
    return np.asarray(powers @ (shares / shares.sum(1, keepdims=True)))


def relative_densities(values: Array, mixture: Mixture) -> Array:
    """Give each term's density over the largest term's, so that a far value does not underflow."""
    # NumPy reduces over the few terms fastest if each term's values lie together.
    squares = (values - mixture.means[:, None]).T ** 2 / mixture.variances
    logs = -0.5 * (squares + np.log(mixture.variances))
    return np.asarray(np.exp(np.maximum(logs - logs.max(1, keepdims=True), -30)))


def overlap(first: Mixture, second: Mixture) -> Array:
    """Integrate the product of each term of one mixture with each term of another."""
    offsets = first.means[..., None] - second.means[..., None, :]
    return normal_density(offsets, first.variances[..., None] + second.variances[..., None, :])
