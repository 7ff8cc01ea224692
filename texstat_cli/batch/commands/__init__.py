"""A module for each command: its `LAYOUT`, its task for one picture, and `run` for them all."""
