"""Whether two specimens differ."""
