import numpy as np
import pytest

from texstat_cli.io.read import open_pictures
from texstat_cli.settings.reading import ReadSettings


@pytest.fixture
def path(tmp_path):
    """A name that says nothing of the format, and that a glob would misread."""
    return tmp_path / "field [1].dat"


@pytest.fixture
def noise():
    rng = np.random.default_rng(6)
    return lambda *shape, top=255, dtype=np.uint8: rng.integers(
        1, top, shape, endpoint=True
    ).astype(dtype)


class Seen:
    """A picture, copied out while its file is open."""

    def __init__(self, picture):
        self.field, self.samples, self.warnings = (
            picture.field,
            picture.samples[:],
            " ".join(picture.warnings),
        )
        self.values = self.field.values[:]
        self.valid = None if self.field.mask is None else self.field.mask[:]


@pytest.fixture(scope="session")
def read_all():
    def read_all(path, mask=None, **settings):
        with open_pictures(path, ReadSettings(**settings), mask) as loaders:
            return {index: Seen(load()) for index, load in loaders.items()}

    return read_all


@pytest.fixture
def read(read_all):
    return lambda path, **settings: read_all(path, **settings)[None]


@pytest.fixture(params=["in memory", "in bands"])
def any_size(request, monkeypatch):
    """Run once as a small file is read, and once as a large one is."""
    if request.param == "in bands":
        for module in ("engine.rows", "io.tiff", "io.hdf5"):
            monkeypatch.setattr(f"texstat_cli.{module}.IN_MEMORY", 64)
        monkeypatch.setattr("texstat_cli.io.tiff.CHUNK_PIXELS", 64)
        monkeypatch.setattr("texstat_cli.engine.rows.BAND_PIXELS", 500)
