"""Remove shading, and leave the material as it is."""
