"""Tell the light from the material."""

from texstat_cli.methods.lighting.estimate import Lighting, estimate_lighting
from texstat_cli.methods.lighting.remove import evenly_lit_sample, remove_lighting

__all__ = ["Lighting", "estimate_lighting", "evenly_lit_sample", "remove_lighting"]
