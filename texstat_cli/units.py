"""Lengths, between metres and the units that people write."""

import math
import re

# ImageJ writes "micron", or the micro sign escaped.
MICRONS = ("um", "µm", "μm", "micron", "micrometer", "micrometre", "\\u00b5m", "\\u03bcm")
METRES = {
    "pm": 1e-12,
    **dict.fromkeys(("å", "angstrom", "\\u00c5", "\\u212b"), 1e-10),
    **dict.fromkeys(("nm", "nanometer", "nanometre"), 1e-9),
    **dict.fromkeys(MICRONS, 1e-6),
    **dict.fromkeys(("mm", "millimeter", "millimetre"), 1e-3),
    "cm": 1e-2,
    "inch": 0.0254,
    **dict.fromkeys(("m", "meter", "metre"), 1.0),
}
SHOWN = (("m", 1.0), ("mm", 1e-3), ("µm", 1e-6), ("nm", 1e-9))


def in_metres(value: float, unit: str) -> float | None:
    """Convert a length."""
    factor = METRES.get(re.sub(r"(?<=..[enrm])s$", "", unit.strip().lower()))
    return float(value * factor) if factor and 0 < value < math.inf else None


def parse_length(text: str) -> float:
    """Read "0.5um" in metres, or raise `ValueError`."""
    match = re.fullmatch(r"([\d.]+(?:[eE][+-]?\d+)?)\s*(\D+)", text)
    metres = in_metres(float(match[1]), match[2]) if match else None
    if metres is None:
        raise ValueError(text)
    return metres


def unit_for(metres: float) -> tuple[str, float]:
    """Choose the largest unit in which a length rounds to at least 1."""
    return next((shown for shown in SHOWN if metres >= 0.9995 * shown[1]), SHOWN[-1])
