"""A module for each command, found by its being here. It holds a click command of its own name."""
