"""Figures for `--plot`. Importing this package imports Matplotlib."""
