"""Tell the light from the material."""
