"""Compare two specimens, quantity by quantity."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from texstat_cli.errors import InputError
from texstat_cli.methods.distributions import NORMAL_95, Variance
from texstat_cli.methods.measure import combine
from texstat_cli.methods.measure.combine import Combined
from texstat_cli.methods.measure.digest import (
    Digest,
    phase_names,
    require_one_kind,
    require_phases_meet,
)
from texstat_cli.methods.measure.pool import require_poolable
from texstat_cli.results.compare import CompareResult, Quantity, Verdict

# A doubt is not estimated from a sample, so its degrees of freedom are as good as infinite.
DOUBT_FREEDOM = 1e4


class _Pair(NamedTuple):
    """One quantity on both sides. `doubt` is the variance that unshared thresholds add."""

    name: str
    unit: Literal["fraction", "level", "px", "m", "ratio"]
    a: Combined
    b: Combined
    doubt: float = 0.0


def compare_fields(
    first: Sequence[Digest], second: Sequence[Digest], alpha: float, margin: float | None
) -> CompareResult:
    """Test each quantity by Welch's t = (b - a) / sqrt(var a + var b).

    The variances come from the fields' own errors or from their scatter, whichever says less.
    """
    _require_comparable(first, second)
    pairs = list(_pairs(first, second))
    miss = alpha / len(pairs) if margin is None else 2 * alpha
    quantities = tuple(_quantity(pair, miss, margin, len(pairs)) for pair in pairs)
    verdicts = {quantity.verdict for quantity in quantities}
    worst_first: tuple[Verdict, ...] = ("different", "undecided", "equivalent", "alike")
    verdict = next(verdict for verdict in worst_first if verdict in verdicts)
    return CompareResult(verdict, quantities, 1 - miss, margin, (len(first), len(second)))


def _require_comparable(first: Sequence[Digest], second: Sequence[Digest]) -> None:
    for name, side in (("A", first), ("B", second)):
        if not side:
            raise InputError(f"specimen {name} has no field that could be analysed.")
        require_poolable(side)
    if (first[0].pixel_size is None) != (second[0].pixel_size is None):
        known, unknown = (first, second) if first[0].pixel_size else (second, first)
        raise InputError(
            f"{known[0].name} has a pixel size and {unknown[0].name} has none, so their sizes "
            "cannot be compared. If they were taken alike, give --pixel-size."
        )
    require_one_kind([*first, *second], "compared")
    require_phases_meet([*first, *second])


def _pairs(first: Sequence[Digest], second: Sequence[Digest]) -> Iterator[_Pair]:
    both = [*first, *second]
    names = phase_names(both)
    if not names:
        yield _Pair("mean", "level", combine.combined_mean(first), combine.combined_mean(second))
        yield from _sizes("size of the texture", "", first, second, (0.0, 0.0))
    if len(names) == 2:
        # Each is the rest of the other, and a margin is tighter on the rarer.
        names = [min(names, key=lambda name: combine.combined_fraction(both, name).mean)]
    for name in names:
        a = combine.combined_fraction(first, name)
        b = combine.combined_fraction(second, name)
        doubts = [0.0, 0.0]
        if any(field.own_thresholds for field in both):
            doubts = [max(combine.combined_doubt(side, name) or [0]) for side in (first, second)]
        variance = (doubts[0] ** 2 + doubts[1] ** 2) / NORMAL_95**2
        yield _Pair(f"fraction of phase {name}", "fraction", a, b, variance)
        relative = (doubts[0] / (a.mean or 1), doubts[1] / (b.mean or 1))
        yield from _sizes(f"intercept of phase {name}", name, first, second, relative)
        indices = [combine.combined_clustering(side, name) for side in (first, second)]
        if indices[0] and indices[1]:
            yield _Pair(f"clustering of phase {name}", "ratio", indices[0], indices[1])


def _sizes(
    title: str,
    name: str,
    first: Sequence[Digest],
    second: Sequence[Digest],
    relative_doubts: tuple[float, float],
) -> Iterator[_Pair]:
    physical = first[0].pixel_size is not None
    a = combine.combined_intercept(first, name, physical=physical)
    b = combine.combined_intercept(second, name, physical=physical)
    if a is not None and b is not None:
        doubt = math.hypot(a.mean * relative_doubts[0], b.mean * relative_doubts[1])
        yield _Pair(title, "m" if physical else "px", a, b, (doubt / NORMAL_95) ** 2)


def _scatter(a: Combined, b: Combined) -> Variance:
    """The difference's variance, by how much the fields scatter.

    A few fields may agree by luck, so neither side is taken to scatter less than both together.
    """
    freedom = a.scatter.freedom + b.scatter.freedom
    squares = sum(side.scatter.value * len(side.values) * side.scatter.freedom for side in (a, b))
    parts = []
    for side in (a, b):
        pooled = Variance(squares / max(freedom, 1) / len(side.values), freedom)
        parts.append(side.scatter if side.scatter.value > pooled.value else pooled)
    total = parts[0] + parts[1]
    return Variance(total.value, min(total.freedom, freedom)).with_fewest_freedom()


def _variances(pair: _Pair, factor: float = 1.0) -> list[Variance]:
    """Those of b - factor * a: by the fields' own errors, and by their scatter."""
    within, scatter = (
        Variance(part.value * factor**2, part.freedom) for part in (pair.a.within, pair.a.scatter)
    )
    a = replace(pair.a, within=within, scatter=scatter)
    doubt = Variance(pair.doubt, DOUBT_FREEDOM)
    return [a.within + pair.b.within + doubt, _scatter(a, pair.b) + doubt]


def _against_margin(pair: _Pair, miss: float, margin: float) -> Verdict:
    """Test b against each of (1 ± margin) a, which is itself an estimate."""
    sides = []
    for factor in (1 - margin, 1 + margin):
        half = max(variance.half_width(miss) for variance in _variances(pair, factor))
        beyond = pair.b.mean - factor * pair.a.mean
        sides.append(math.copysign(1, beyond) if abs(beyond) >= half else 0)
    if 0 in sides:
        return "undecided"
    return "different" if sides[0] == sides[1] and pair.a.mean != pair.b.mean else "equivalent"


def _quantity(pair: _Pair, miss: float, margin: float | None, trials: int) -> Quantity:
    variances = _variances(pair)
    difference = pair.b.mean - pair.a.mean
    half = max(variance.half_width(miss) for variance in variances)
    p_value = max(variance.p_value(difference) for variance in variances)
    verdict: Verdict = "different" if abs(difference) > half else "alike"
    if margin is not None:
        verdict = _against_margin(pair, miss, margin)
    return Quantity(
        name=pair.name,
        unit=pair.unit,
        verdict=verdict,
        a=pair.a.mean,
        b=pair.b.mean,
        difference=difference,
        interval=(difference - half, difference + half),
        p_value=min(1.0, trials * p_value),
        a_fields=tuple(pair.a.values.tolist()),
        b_fields=tuple(pair.b.values.tolist()),
    )
