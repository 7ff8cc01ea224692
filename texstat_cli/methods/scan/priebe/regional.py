"""A modest number of regions, each against each: Priebe's Tables 1 and 2, and T."""

import math
from collections.abc import Sequence

import numpy as np

from texstat_cli.engine.arrays import Array, squared_norms
from texstat_cli.engine.field import Field
from texstat_cli.engine.rows import Pixels
from texstat_cli.engine.sampling import SAMPLED
from texstat_cli.errors import InputError
from texstat_cli.methods.assess.estimate import correlation_lengths
from texstat_cli.methods.labels import region_name
from texstat_cli.methods.scan.calibration import SURROGATES, surrogate_p_value
from texstat_cli.methods.scan.priebe.model import Model
from texstat_cli.results.scan import Regional, Statistic

MOST_REGIONS = 100
# Tiles are resampled whole. They span so many correlation lengths, unless a region is smaller.
TILE_LENGTHS = 8
MOST_TILES = 4096
# More than so many to the smallest region would only cost time.
AMPLE_TILES = 32


def compare(names: Sequence[str], histograms: Array, model: Model) -> Regional:
    """Fit each region's weights, and take the ISE between every two."""
    weights = model.weights(histograms).astype(float)
    points = model.coordinates(weights)
    similarity = squared_norms(points[:, None] - points)
    apart = similarity + np.diag(np.full(len(names), np.inf))
    nearest = tuple(names[index] for index in apart.argmin(1))
    return Regional(tuple(names), weights, similarity, nearest, names[int(apart.min(1).argmax())])


def compare_labelled(
    field: Field, labels: Pixels, model: Model, seed: int
) -> tuple[Regional, Statistic]:
    """Compare the user's own regions."""
    size = len(model.centres) + 1
    counts: dict[float, Array] = {}
    for start, stop in field.spans():
        bins = model.bins(*field.band(start, stop))
        band = labels[start:stop]
        for label in np.unique(band[band != 0])[: MOST_REGIONS + 1].tolist():
            histogram = np.bincount(bins[band == label], minlength=size)[:-1]
            counts[label] = counts.get(label, 0) + histogram
        if len(counts) > MOST_REGIONS:
            raise InputError(f"its label image has over {MOST_REGIONS} regions.")
    counts = {label: histogram for label, histogram in sorted(counts.items()) if histogram.any()}
    if len(counts) < 2:
        raise InputError(
            "its label image has fewer than two regions. Label them 1, 2, ...; 0 is left out."
        )
    histograms = np.array(list(counts.values()))
    regional = compare([region_name(label) for label in counts], histograms, model)
    return regional, tile_test(field, regional, histograms.sum(1), model, seed)


def tile_test(field: Field, regional: Regional, areas: Array, model: Model, seed: int) -> Statistic:
    """Test T against regions of the same sizes that are made of random tiles: a block bootstrap."""
    variance = float(field.sample(SAMPLED // 2, seed).var(dtype=float)) or 1.0
    length = max(length or math.inf for length in correlation_lengths(field, variance))
    wanted = min(TILE_LENGTHS * length, areas.min() ** (1 / field.ndim))
    least_area = max(areas.min() / AMPLE_TILES, field.size / MOST_TILES)
    side = math.ceil(max(wanted, least_area ** (1 / field.ndim)))
    tiles = _tile_histograms(field, side, model)
    tiles = tiles[tiles.sum(1) >= tiles.sum(1).max() / 2]
    rng = np.random.default_rng(seed)
    chances = np.full(len(tiles), 1 / len(tiles))
    needed = np.maximum(1, (areas / tiles.sum(1).mean()).astype(int))
    drawn = np.concatenate([rng.multinomial(needed, chances) @ tiles for _ in range(SURROGATES)])
    points = model.coordinates(model.weights(drawn)).reshape(SURROGATES, len(areas), -1)
    largest = np.array([squared_norms(regions[:, None] - regions).max() for regions in points])
    # Tiles lose the correlation across their edges, and a few measure the scatter only roughly.
    lost = (1 + min(1, length / side)) ** field.ndim
    rough = len(tiles) / rng.chisquare(max(len(tiles) - 1, 1), SURROGATES)
    value = float(regional.similarity.max())
    return Statistic(value, surrogate_p_value(value, largest * lost * rough))


def _tile_histograms(field: Field, side: int, model: Model) -> Array:
    size = len(model.centres) + 1
    places = np.zeros((), int)
    for length in field.shape[1:]:
        places = np.add.outer(places * -(-length // side), np.arange(length) // side)

    def count(start: int, stop: int) -> Array:
        keys = places * size + model.bins(*field.band(start, stop))
        counts = np.bincount(keys.ravel(), minlength=(int(places.max()) + 1) * size)
        return counts.reshape(-1, size)[:, :-1]

    return np.concatenate([count(*span) for span in field.spans(side)]).astype(float)
