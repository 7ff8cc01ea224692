"""From grey levels to phases."""
