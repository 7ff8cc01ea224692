"""A modest number of regions, each against each: Priebe's Tables 1 and 2, and T."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.field import Field
from texstat_cli.engine.rows import Pixels
from texstat_cli.errors import InputError
from texstat_cli.methods.assess.correlation import correlation_lengths
from texstat_cli.methods.scan.mixture import Model
from texstat_cli.results.scan import Regional, Statistic

MOST_REGIONS = 100
SURROGATES = 399
# Past the last few surrogates, their tail is continued as an exponential.
FEW, TAIL = 5, 40
# Tiles are resampled whole. They span so many correlation lengths, unless a region is smaller than that.
TILE_LENGTHS, MOST_TILES = 8, 4096


def compare(names: Sequence[str], histograms: Array, model: Model) -> Regional:
    weights = model.weights(histograms).astype(float)
    similarity = distances(model.coordinates(weights))
    apart = similarity + np.diag(np.full(len(names), np.inf))
    nearest = tuple(names[index] for index in apart.argmin(1))
    return Regional(tuple(names), weights, similarity, nearest, names[int(apart.min(1).argmax())])


def distances(points: Array) -> Array:
    return np.asarray(((points[..., None, :] - points[..., None, :, :]) ** 2).sum(-1))


def largest_distances(histograms: Array, model: Model) -> Array:
    """T for each set of regions' histograms."""
    points = model.coordinates(model.weights(histograms.reshape(-1, histograms.shape[-1])))
    return np.array([distances(one).max() for one in points.reshape(*histograms.shape[:2], -1)])


def surrogate_p_value(observed: float, surrogates: Array) -> float:
    ordered = np.sort(surrogates)[::-1]
    if (higher := int((ordered >= observed).sum())) >= FEW:
        return (higher + 1) / (len(ordered) + 1)
    scale = float(ordered[:TAIL].mean() - ordered[TAIL]) + 1e-300
    return min(
        FEW, (TAIL + 1) * (1 + (observed - float(ordered[TAIL])) / (TAIL * scale)) ** -TAIL
    ) / (len(ordered) + 1)


def compare_labelled(
    field: Field, labels: Pixels, model: Model, seed: int
) -> tuple[Regional, Statistic]:
    """The user's own regions. The p-value comes from regions of the same sizes, made of random tiles."""
    size, counts = len(model.centres) + 1, dict[float, Array]()
    for start, stop in field.spans():
        bins, band = model.bins(*field.band(start, stop)), labels[start:stop]
        for label in np.unique(band[band != 0])[: MOST_REGIONS + 1].tolist():
            counts[label] = (
                counts.get(label, 0) + np.bincount(bins[band == label], minlength=size)[:-1]
            )
        if len(counts) > MOST_REGIONS:
            raise InputError(f"its label image has over {MOST_REGIONS} regions.")
    counts = {label: histogram for label, histogram in sorted(counts.items()) if histogram.any()}
    if len(counts) < 2:
        raise InputError(
            "its label image has fewer than two regions. Label them 1, 2, ...; 0 is left out."
        )
    histograms = np.array(list(counts.values()))
    regional = compare([f"{label:.10g}" for label in counts], histograms, model)
    return regional, tile_test(field, regional, histograms.sum(1), model, seed)


def tile_test(field: Field, regional: Regional, areas: Array, model: Model, seed: int) -> Statistic:
    spread = float(field.sample(2**14, seed).var(dtype=float))
    length = max(length or math.inf for length in correlation_lengths(field, spread))
    side = math.ceil(
        max(
            min(TILE_LENGTHS * length, areas.min() ** (1 / field.ndim)),
            (field.size / MOST_TILES) ** (1 / field.ndim),
        )
    )
    tiles = _tile_histograms(field, side, model)
    tiles = tiles[tiles.sum(1) >= tiles.sum(1).max() / 2]
    rng, chances = np.random.default_rng(seed), np.full(len(tiles), 1 / len(tiles))
    needed = np.maximum(1, (areas / tiles.sum(1).mean()).astype(int))
    drawn = np.array([rng.multinomial(needed, chances) @ tiles for _ in range(SURROGATES)])
    # Tiles lose the correlation across their edges, and a few of them measure the scatter only roughly.
    freedom = max(len(tiles) - 1, 1)
    widening = (
        (1 + min(1, length / side)) ** field.ndim * len(tiles) / rng.chisquare(freedom, SURROGATES)
    )
    value = float(regional.similarity.max())
    return Statistic(value, surrogate_p_value(value, largest_distances(drawn, model) * widening))


def _tile_histograms(field: Field, side: int, model: Model) -> Array:
    size, across = len(model.centres) + 1, [-(-length // side) for length in field.shape[1:]]
    places = np.ravel_multi_index(
        np.ix_(*(np.arange(length) // side for length in field.shape[1:])), across
    )

    def count(start: int, stop: int) -> Array:
        keys = places * size + model.bins(*field.band(start, stop))
        return np.bincount(keys.ravel(), minlength=math.prod(across) * size).reshape(-1, size)[
            :, :-1
        ]

    return np.concatenate(list(field.sweep(count, side))).astype(float)
