"""Renderers. Nothing here computes a result."""
