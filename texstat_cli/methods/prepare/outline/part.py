"""What the searches find."""

from dataclasses import dataclass

from texstat_cli.engine.boxes import Box
from texstat_cli.results.specimen import Kind

# The two ends of each axis of a volume. An image has the last two.
SIDES = (("front", "back"), ("top", "bottom"), ("left", "right"))


@dataclass(frozen=True)
class Part:
    """A box that is not specimen or, if it is not `sure`, that only looks so."""

    kind: Kind
    box: Box
    sure: bool = True
