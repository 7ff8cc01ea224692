"""Lengths, between metres and the units that people write."""

from __future__ import annotations

# ImageJ writes "micron", or the micro sign escaped.
METRES = {
    **dict.fromkeys(
        ("um", "µm", "μm", "micron", "microns", "micrometer", "micrometre", "\\u00b5m"), 1e-6
    ),
    **dict.fromkeys(("å", "angstrom", "\\u00c5"), 1e-10),
    **dict.fromkeys(("nm", "nanometer", "nanometre"), 1e-9),
    **dict.fromkeys(("mm", "millimeter", "millimetre"), 1e-3),
    "pm": 1e-12,
    "cm": 1e-2,
    "m": 1.0,
    "meter": 1.0,
    "inch": 0.0254,
}
SHOWN = (("m", 1.0), ("mm", 1e-3), ("µm", 1e-6), ("nm", 1e-9))


def in_metres(value: float, unit: str) -> float | None:
    factor = METRES.get(unit.strip().lower())
    return value * factor if factor and 0 < value < float("inf") else None


def unit_for(metres: float) -> tuple[str, float]:
    """The largest unit in which this length is at least 1."""
    return next((shown for shown in SHOWN if metres >= 0.9995 * shown[1]), SHOWN[-1])
