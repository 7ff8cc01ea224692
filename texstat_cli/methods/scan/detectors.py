"""From the settings to the field that is scanned, and the detector that scans it."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from texstat_cli.engine.arrays import Array, ratio
from texstat_cli.engine.field import Field, describe_shape
from texstat_cli.engine.rows import Rows
from texstat_cli.engine.windows import local_moments, require_window
from texstat_cli.errors import InputError
from texstat_cli.methods.scan.evidence import Detector
from texstat_cli.methods.scan.mixture import SAMPLED, Model, adaptive_mixture
from texstat_cli.methods.scan.texture import TextureDetector
from texstat_cli.methods.scan.windows import WINDOW, WindowDetector
from texstat_cli.results.scan import Mixture
from texstat_cli.settings import ScanSettings, require

# The side of the neighbourhood of the coefficient of variation.
CV_SIDE = 5
# The default detector's smallest windows and their margins need this many pixels each way.
NARROWEST = 64


def feature_field(field: Field, settings: ScanSettings) -> Field:
    plane = field.shape[-2:]
    require_window(plane, settings.window or 0)
    least = NARROWEST if settings.method == "texture" else settings.window or WINDOW
    if field.ndim > 1 and min(plane) < least:
        raise InputError(
            f"is {describe_shape(field.shape)}: too small to scan, which takes {least} pixels each way."
        )
    if settings.feature == "grey":
        return field
    if min(field.sweep(lambda start, stop: field.band(start, stop).kept().min(initial=0))) < 0:
        raise InputError(
            "has values below zero, so it has no coefficient of variation. Use --feature grey."
        )

    def read(start: int, stop: int) -> Array:
        mean, variance = local_moments(field, start, stop, CV_SIDE)
        return ratio(np.sqrt(variance), mean).astype(np.float32)

    return replace(
        field, values=Rows(field.shape, np.dtype(np.float32), read), mask=field.validity()
    )


def model_of(field: Field, settings: ScanSettings, mixture: Mixture | None = None) -> Model:
    sample = field.sample(SAMPLED, settings.seed)
    return Model.of(mixture or adaptive_mixture(sample, settings.seed), sample)


def detector_for(field: Field, settings: ScanSettings, mixture: Mixture | None = None) -> Detector:
    if settings.method == "texture":
        require(
            settings.stride is None,
            "--stride goes with --method borrowed or local, or with a series.",
        )
        return TextureDetector(settings.window, settings.keep_shading)
    window = settings.window or WINDOW
    return WindowDetector(
        model_of(field, settings, mixture),
        window,
        settings.stride or max(1, window // 3),
        settings.method == "local",
    )
