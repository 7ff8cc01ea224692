"""Fit every channel of a subject in one go, and gather the findings and the estimates."""

from __future__ import annotations

import itertools
import math
from dataclasses import dataclass

from texstat_cli.methods.assess.channels import Detrended
from texstat_cli.methods.assess.checks import Finding, scalar_finding
from texstat_cli.methods.assess.correlation import correlation_lengths
from texstat_cli.methods.assess.drift import Split
from texstat_cli.methods.assess.estimate import as_phase, estimate_mean, texture_variance
from texstat_cli.methods.assess.modes import Modes
from texstat_cli.methods.assess.spectrum import Spectrum, fit_spectra
from texstat_cli.methods.assess.structure import structure_findings
from texstat_cli.methods.assess.subject import Subject
from texstat_cli.results.assess import FEWEST_RANGES
from texstat_cli.results.measurement import Estimate, Phase
from texstat_cli.settings import AssessSettings

# A fine texture shows as a log spectrum that falls by less than this, over at least so many modes.
PLATEAU, FEWEST_FOR_PLATEAU = 4.0, 600


@dataclass(frozen=True)
class Measured:
    findings: dict[str, list[Finding]]
    estimate: Estimate
    phases: tuple[Phase, ...] | None
    ranges_in_view: float


def measure(subject: Subject, modes: Modes, settings: AssessSettings) -> Measured:
    parts = [Detrended.of(cells, modes) for cells in subject.parts]
    grey = parts[0] if subject.cells is subject.parts[0] else Detrended.of(subject.cells, modes)
    extra = grey.squares if subject.labels is None else grey.means
    split = Split.joined([*(part.split for part in parts), Split.of(extra[None], modes)])
    fitted = fit_spectra(split.reference, modes)
    spectra = [
        _against_fine_texture(part, spectrum, modes)
        for part, spectrum in zip(parts, fitted, strict=False)
    ]
    last = fitted[-1]

    variances = [
        texture_variance(part, spectrum, modes)
        for part, spectrum in zip(parts, spectra, strict=True)
    ]
    names = (
        [f"phase {label:g}" for label in subject.labels[-len(parts) :]]
        if subject.labels
        else ["brightness"]
    )
    units = map(math.sqrt, variances)
    findings = {
        "mean": list(
            map(scalar_finding, names, split.trend, spectra, units, itertools.repeat(modes))
        )
    }
    if subject.labels is None:
        # The standard deviation changes by half as much as the variance.
        findings["variance"] = [
            scalar_finding("contrast", split.trend[-1], last, 2 * variances[0], modes)
        ]
    if structure := structure_findings(parts, modes):
        findings["structure"] = structure

    spectrum = last if subject.labels else spectra[0]
    lengths = correlation_lengths(subject.field, texture_variance(grey, spectrum, modes))
    return Measured(
        {name: found for name, found in findings.items() if name in settings.checks},
        estimate_mean(grey, spectrum, modes, lengths, settings.precision),
        _phases(subject, parts, spectra, modes, settings.precision),
        min(map(_ranges_in_view, parts, spectra, itertools.repeat(modes))),
    )


def _ranges_in_view(part: Detrended, spectrum: Spectrum, modes: Modes) -> float:
    return modes.total * texture_variance(part, spectrum, modes) / spectrum.zero


def _against_fine_texture(part: Detrended, spectrum: Spectrum, modes: Modes) -> Spectrum:
    """A pattern too coarse to be judged as texture is drift, if it lies on a fine texture that can be."""
    if (
        _ranges_in_view(part, spectrum, modes) >= FEWEST_RANGES
        or len(modes.reference) < FEWEST_FOR_PLATEAU
    ):
        return spectrum
    (wide,) = fit_spectra(part.split.reference, modes, rounds=1)
    return wide if wide.fall < PLATEAU else spectrum


def _phases(
    subject: Subject,
    parts: list[Detrended],
    spectra: list[Spectrum],
    modes: Modes,
    precision: float | None,
) -> tuple[Phase, ...] | None:
    if subject.labels is None:
        return None
    estimates = [
        estimate_mean(part, spectrum, modes, (), None)
        for part, spectrum in zip(parts, spectra, strict=True)
    ]
    fractions = [estimate.mean for estimate in estimates]
    if len(subject.labels) > len(parts):
        estimates, fractions = estimates * 2, [1 - fractions[0], fractions[0]]
    rows = zip(subject.labels, fractions, estimates, strict=True)
    return tuple(
        as_phase(label, fraction, of, subject.field.shape, precision)
        for label, fraction, of in rows
    )
