"""Tell the light from the material."""

from texstat_cli.methods.lighting.estimate import Lighting, estimate_lighting
from texstat_cli.methods.lighting.remove import remove_lighting

__all__ = ["Lighting", "estimate_lighting", "remove_lighting"]
