"""Objects, the two-point correlation, and lots."""

import json

import numpy as np
import pytest
from scipy import ndimage
from scipy.spatial.distance import pdist

from texstat_cli import TexstatError, assess, compare, curve
from texstat_cli.engine.directions import greatest_width
from texstat_cli.methods.measure import objects

SHAPE = (400, 400)


def discs(centres, shape=SHAPE, radius=3):
    seeds = np.zeros(shape, bool)
    seeds[tuple((centres % shape).astype(int).T)] = True
    return ndimage.distance_transform_edt(~seeds) <= radius


def clustered(rng):
    return discs(rng.uniform(0, 400, (45, 2)).repeat(10, 0) + rng.normal(0, 10, (450, 2)))


def objects_in(image, **options):
    return assess(image, phase=1, objects=True, **options).phases[0].objects


@pytest.mark.parametrize(("shape", "count"), [(SHAPE, 150), (SHAPE, 600), ((90,) * 3, 250)])
def test_objects_at_random_have_an_index_of_1(rng, shape, count):
    images = (discs(rng.uniform(0, shape, (count, len(shape))), shape) for _ in range(6))
    assert np.mean([objects_in(image).clustering for image in images]) == pytest.approx(1, abs=0.15)


def test_clusters_raise_the_index_and_a_lattice_lowers_it(rng):
    points = 20 * np.indices((20, 20)).reshape(2, -1).T
    lattices = (discs(points + rng.normal(10, 2, points.shape)) for _ in range(5))
    assert np.median([objects_in(lattice).clustering for lattice in lattices]) < 0.5
    assert objects_in(clustered(rng)).clustering_interval[0] > 1


def test_compare_tells_clusters_from_a_dispersion(rng):
    even = [discs(rng.uniform(0, 400, (400, 2))) for _ in range(7)]
    result = compare(even, [clustered(rng) for _ in range(7)], phase=1, objects=True)
    assert (result.quantities[-1].name, result.quantities[-1].verdict) == (
        "clustering of phase 1",
        "different",
    )


def test_a_network_is_named_and_has_no_index(pores):
    found = objects_in(pores(0.7))
    assert (found.network, found.clustering) == (True, None)


@pytest.mark.parametrize("spacing", [(1, 1), (1, 1, 1), (3, 1, 1)])
def test_the_greatest_width_is_that_of_the_furthest_pair(rng, spacing):
    mask = rng.random((9,) * len(spacing)) < 0.2
    furthest = pdist(np.argwhere(mask) * spacing).max()
    assert furthest + 0.9 < greatest_width(mask, spacing) <= furthest + max(spacing) + 1e-9


def test_the_widest_object_is_not_the_one_with_most_area(rng, texstat):
    image = discs(rng.uniform(0, 400, (200, 2))) | discs(np.array([[300, 300]]), radius=15)
    image[90:111, 40:161] = False
    image[100, 50:150] = True
    found = objects_in(image, pixel_size=2e-6)
    assert found.count == ndimage.label(image, np.ones((3, 3)))[1]
    assert found.largest.position == (100, 99.5)
    assert found.largest.physical_diameter == pytest.approx(200e-6, rel=0.01)
    np.save("a.npy", image)
    words = ("assess", "a.npy", "--phase", 1, "--tolerance", 9, "--max-size")
    assert [texstat(*words, size).status for size in (99, 101, "1mm", "-1")] == [1, 0, 2, 2]
    assert "OBJECT TOO LARGE" in texstat(*words, "0.1mm", "--pixel-size", "2um").out


def test_too_many_pixels_and_no_phases_are_refused(monkeypatch, pores, smooth):
    with pytest.raises(TexstatError, match="not segmented"):
        assess(smooth(), objects=True)
    monkeypatch.setattr(objects, "IN_MEMORY", 100)
    with pytest.raises(TexstatError, match="too many for --objects"):
        objects_in(pores())


@pytest.mark.parametrize("shape", [(60000,), (512, 512), (80, 80, 80)])
def test_the_correlation_of_a_gaussian_field(smooth, shape):
    found = curve(smooth(shape, 2), correlation=True).correlation
    assert found.value[:12] == pytest.approx(np.exp(-np.square(found.lag[:12]) / 16), abs=0.04)


def test_each_phase_has_its_two_point_probability(texstat, pores):
    inside = pores(0.3)
    np.save("a.npy", inside)
    texstat("curve", "a.npy", "--correlation", "--pixel-size", "2um", "--out", "o", "--plot")
    table = np.genfromtxt("o/a.correlation.csv", delimiter=",", names=True)
    assert table["lag_si"] == pytest.approx(2e-6 * table["lag"])
    for name, fraction in (("probability_0", 1 - inside.mean()), ("probability_1", inside.mean())):
        assert table[name][[0, -1]] == pytest.approx([fraction, fraction**2], abs=0.006)


def test_each_lot_is_pooled_and_held_against_the_limit(texstat, folder, pores, imaged, here):
    (here / "lots").mkdir()
    for name, fraction in (("lot10", 0.3), ("lot9", 0.1)):
        folder(f"lots/{name}", [imaged(np.where(pores(fraction), 70, 180)) for _ in range(3)])
    words = ("assess", "lots", "--pool-by", "folder", "--threshold", "auto", "--phase", 0)
    done = texstat(*words, "--limit", ":20%", "--format", "json", "--report", "r.html")
    document = json.loads(done.out)
    assert [(lot["name"], lot["limit"]["verdict"]) for lot in document["pools"]] == [
        ("lots/lot9", "within"),
        ("lots/lot10", "outside"),
    ]
    assert (done.status, len({result["threshold"] for result in document["results"]})) == (1, 1)
    assert "Each lot, with its 95% interval" in (here / "r.html").read_text()
    folder("lots/lone", [imaged(np.where(pores(0.1), 70, 180))])
    done = texstat(*words)
    assert (done.status, "in lots/lone, pooling needs" in done.err) == (2, True)
    assert "lots/lot9 " in done.out
