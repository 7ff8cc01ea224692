"""Textures whose truth is known."""
