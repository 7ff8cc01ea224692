"""A TIFF from ImageJ gives what ImageJ measures: stored values, calibrated, and no lookup table."""

from collections.abc import Callable
from typing import Any

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.io.stored import Lookup
from texstat_cli.units import in_metres

MIN_IS_WHITE = 0
PER_CENTIMETRE = 3
# ImageJ turns any file's dots an inch into a scale. Up to this many, they are a printer's setting.
FINEST_PRINT = 4800
# The usual settings, which give away a scale in centimetres that was made in the same way.
PRINTER_SETTINGS = {72, 96, 100, 120, 144, 150, 180, 200, 240, 300, 400, 600, 1200}

OPTICAL_DENSITY = 21
# The functions of Analyze > Calibrate, by their code `cf`. Codes 0 to 3 are polynomials.
FUNCTIONS: dict[int, Callable[..., Array]] = {
    **dict.fromkeys(range(4), lambda x, *c: np.polyval(c[::-1], x)),
    4: lambda x, a, b: a * np.exp(b * x),
    5: lambda x, a, b: np.where(x > 0, a * x**b, 0),
    7: lambda x, a, b, c, d: (a - d) / (1 + (x / c) ** b) + d,
    11: lambda x, a, b, c: a * np.exp(-b * x) + c,
    OPTICAL_DENSITY: lambda x, *_: np.log10(255 / np.maximum(x, 0.5)),
}
UNCALIBRATED = 20
UNKNOWN_FUNCTION = "its ImageJ calibration is of a kind that is not applied: values are as stored."


def calibration(tiff: Any, key: Any) -> tuple[Array | None, tuple[str, ...]]:
    """Tabulate the calibration of 8 or 16 bits, by which ImageJ also keeps signed values."""
    tags = tiff.imagej_metadata or {}
    code = tags.get("cf", UNCALIBRATED)
    if code == UNCALIBRATED or key.dtype not in (np.uint8, np.uint16) or key.samplesperpixel > 1:
        return None, ()
    if code not in FUNCTIONS:
        return None, (UNKNOWN_FUNCTION,)
    levels = np.arange(2 ** (8 * key.dtype.itemsize), dtype=float)
    if code == OPTICAL_DENSITY and _is_inverted(key):
        levels = levels[::-1]
    coefficients = [float(tags[f"c{power}"]) for power in range(5) if f"c{power}" in tags]
    with np.errstate(all="ignore"):  # a fit may overflow at levels that the picture lacks
        table = FUNCTIONS[code](levels, *coefficients).astype(np.float32)
    if np.array_equal(table, levels - 2**15):
        return table.astype(np.int16), ()
    return np.maximum(table, 0) if tags.get("zeroclip") and key.dtype == np.uint8 else table, ()


def _is_inverted(key: Any) -> bool:
    falls = key.colormap is not None and (np.diff(key.colormap[0].astype(int)) <= 0).all()
    return bool(falls or key.photometric == MIN_IS_WHITE)


def lookup(tiff: Any, key: Any) -> Lookup:
    """Keep the lookup tables, so that a corrected picture can be shown as this one is."""
    if not tiff.is_imagej:
        return Lookup()
    tables = (tiff.imagej_metadata or {}).get("LUTs", [])
    return Lookup(
        colours=key.colormap if np.shape(key.colormap) == (3, 256) else None,
        inverted=key.photometric == MIN_IS_WHITE,
        channels=tables if isinstance(tables, list) else [tables],
    )


def pixel_size(tiff: Any, key: Any) -> tuple[float | None, float | None, float | None]:
    """Read the scale of Analyze > Set Scale."""
    tags = tiff.imagej_metadata
    unit = tags["unit"]
    across, down = key.resolution
    printed_in_inches = unit == "inch" and across <= FINEST_PRINT
    printed_in_centimetres = unit == "cm" and round(2.54 * across, 1) in PRINTER_SETTINGS
    if printed_in_inches or printed_in_centimetres:
        return None, None, None
    plane_unit = "cm" if unit == "um" and key.resolutionunit == PER_CENTIMETRE else unit
    return (
        in_metres(abs(float(tags.get("spacing", 1))), tags.get("zunit", unit)),
        in_metres(1 / down, tags.get("yunit", plane_unit)),
        in_metres(1 / across, plane_unit),
    )
