import json
import subprocess
import sys
from dataclasses import dataclass

import numpy as np
import pytest
import tifffile
from hypothesis import settings
from scipy import ndimage

from texstat_cli.cli.main import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture
def rng():
    return np.random.default_rng(2008)


@pytest.fixture
def smooth(rng):
    """Blurred noise of variance 1, made without texstat.

    Its integral range is (2 sqrt(pi) sigma) ** ndim.
    """

    def make(shape=(256, 256), sigma=1.5):
        sigmas = np.broadcast_to(sigma, len(shape))
        margins = [int(4 * s) + 1 for s in sigmas]
        noise = rng.standard_normal([n + 2 * m for n, m in zip(shape, margins, strict=True)])
        inside = tuple(slice(m, -m) for m in margins)
        return ndimage.gaussian_filter(noise, sigmas)[inside] * np.sqrt(
            np.prod(2 * np.sqrt(np.pi) * sigmas)
        )

    return make


@dataclass
class Done:
    status: int
    out: str
    err: str

    @property
    def results(self):
        return json.loads(self.out)["results"]


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".git").mkdir()  # the search for a settings file stops here
    return tmp_path


@pytest.fixture
def texstat(here, capsys):
    """The command line, in this process."""

    def run(*words):
        status = main(list(map(str, words)))
        return Done(status, *capsys.readouterr())

    return run


@pytest.fixture
def spawn(here):
    """The command line, in a process of its own."""

    def run(*words, **options):
        return subprocess.run(
            [sys.executable, "-m", "texstat_cli", *map(str, words)], capture_output=True, **options
        )

    return run


@pytest.fixture
def save(here, smooth):
    """Write a 16-bit TIFF of 20000 + 1000 * values, or of a fresh texture plus a ramp along x."""

    def write(name, values=None, ramp=0.0, **options):
        values = smooth() + ramp * np.linspace(-1, 1, 256) if values is None else values
        path = here / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file:
            tifffile.imwrite(file, np.rint(20000 + 1000 * values).astype(np.uint16), **options)
        return name

    return write
