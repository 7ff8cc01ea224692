"""Stationary textures, on which every alarm is false."""

from collections.abc import Mapping
from typing import Any

import numpy as np

import texstat_cli as texstat
from texstat_cli.engine.arrays import Shape
from texstat_cli.results.synth import SynthResult

PERIODIC = ("harmonic", "evanescent", "wold")
CLEAN: dict[str, tuple[str, dict[str, Any]]] = {
    "White noise": ("white", {}),
    "Autoregressive": ("autoregressive", {"rho": 0.8}),
    "Gaussian, elongated": ("gaussian", {"anisotropy": 4, "angle": 30}),
    "Two-phase": ("two-phase", {}),
    "Sparse discs": ("discs", {"fraction": 0.03, "radius": 4}),
    "Fibres": ("fibres", {"length": 24, "scatter": 30}),
    "Grains": ("grains", {}),
    "Harmonic": ("harmonic", {"noise": 0.4}),
    "Evanescent": ("evanescent", {"noise": 0.3}),
    "Wold sum": ("wold", {}),
}


def realisation(model: str, shape: Shape, seed: int, options: Mapping[str, Any]) -> SynthResult:
    """Make a texture in floats. A wave's period is drawn between 8 and 21 pixels."""
    if model in PERIODIC:
        options = {**options, "period": np.random.default_rng(seed).uniform(8, 21)}
    return texstat.synth(model, shape, seed=seed, dtype="float32", **options)
