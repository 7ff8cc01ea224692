"""The standard error of any mean over cells, allowing for their correlation."""

from __future__ import annotations

import math
from dataclasses import dataclass

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.cells import Cells
from texstat_cli.methods.assess.drift import degrees_of_freedom
from texstat_cli.methods.assess.modes import modes_of
from texstat_cli.methods.assess.spectrum import fit_spectra


@dataclass(frozen=True)
class StandardError:
    """A mean's standard error, and the degrees of freedom for Student's t."""

    value: float
    degrees_of_freedom: float


def standard_errors(channels: Array, cells: Cells) -> list[StandardError]:
    """Find the error of each channel's mean from its spectrum at zero: sqrt(S(0) / N)."""
    modes = modes_of(cells)
    spectra = fit_spectra(modes.split(channels).comparison, modes)
    return [
        StandardError(
            math.sqrt(spectrum.zero / modes.total), degrees_of_freedom(spectrum.zero_variance)
        )
        for spectrum in spectra
    ]
