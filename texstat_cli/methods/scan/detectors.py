"""From the settings to the field that is scanned, and the detector that scans it."""

import math
from dataclasses import replace

import numpy as np

from texstat_cli.engine.arrays import Array, ratio
from texstat_cli.engine.field import Field, describe_shape
from texstat_cli.engine.rows import Rows
from texstat_cli.engine.windows import local_moments, require_window
from texstat_cli.errors import InputError
from texstat_cli.methods.scan.priebe.detector import WINDOW, WindowDetector
from texstat_cli.methods.scan.priebe.model import model_of
from texstat_cli.methods.scan.texture.detector import TextureDetector
from texstat_cli.methods.scan.tiles import NARROWEST
from texstat_cli.results.scan import Mixture
from texstat_cli.settings.option import require
from texstat_cli.settings.scan import ScanSettings

# The side of the neighbourhood of the coefficient of variation.
CV_SIDE = 5
SIGNS = {"dark": -1, "both": 0, "bright": 1}


def feature_field(field: Field, settings: ScanSettings) -> Field:
    """Give the values that are scanned: grey levels, or their coefficient of variation."""
    plane = field.shape[-2:]
    require_window(plane, settings.window or 0)
    least = (settings.window or WINDOW) if settings.is_priebe else NARROWEST
    if field.ndim > 1 and min(plane) < least:
        shape = describe_shape(field.shape)
        raise InputError(f"is {shape}: too small to scan, which takes {least} pixels each way.")
    if settings.feature != "cv":
        return field
    if min(field.sweep(lambda start, stop: field.band(start, stop).kept().min(initial=0))) < 0:
        raise InputError(
            "has values below zero, so it has no coefficient of variation. Use --feature grey."
        )

    def read(start: int, stop: int) -> Array:
        mean, variance = local_moments(field, start, stop, CV_SIDE)
        return ratio(np.sqrt(variance), mean).astype(np.float32)

    values = Rows(field.shape, np.dtype(np.float32), read)
    return replace(field, values=values, mask=field.validity(), colour=None, segmented=False)


def texture_detector(settings: ScanSettings) -> TextureDetector:
    """Make the default method's detector, for these `settings`."""
    require(
        settings.stride is None, "--stride goes with --method borrowed or local, or with a series."
    )
    window = settings.window / math.sqrt(12) if settings.window else None
    return TextureDetector(SIGNS[settings.polarity], window, not settings.keep_shading)


def window_detector(
    field: Field, settings: ScanSettings, mixture: Mixture | None = None
) -> WindowDetector:
    """Make the detector of Priebe's `settings`, with this `mixture` or one fitted to `field`."""
    window = settings.window or WINDOW
    stride = settings.stride or max(1, window // 3)
    model = model_of(field, mixture)
    return WindowDetector(model, window, stride, settings.method == "local")
