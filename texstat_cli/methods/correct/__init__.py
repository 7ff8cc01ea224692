"""Remove shading, and leave the texture as it is."""
