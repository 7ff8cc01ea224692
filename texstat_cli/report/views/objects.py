"""A phase's objects in words."""

from texstat_cli.report import text
from texstat_cli.report.outcome import Cell
from texstat_cli.report.views.quantities import span
from texstat_cli.results.measurement import Largest, Objects

COLUMNS = ("objects", "clustering", "clustering_low", "clustering_high", "largest", "largest_si")


def lines(found: Objects) -> list[str]:
    """Give the count, the largest, and how they lie."""
    if found.largest is None:
        return ["no objects"]
    count = text.count_of(found.count, "object")
    return [f"{count}; the largest is {largest(found.largest)}", _arrangement(found)]


def largest(widest: Largest) -> str:
    """Say how wide an object is, and where."""
    place = ", ".join(f"{at:.0f}" for at in reversed(widest.position))
    return f"{_width(widest)} wide, at ({place})"


def cells(found: Objects) -> dict[str, str]:
    """Fill a batch's table."""
    return {
        "Clustering": "-" if found.clustering is None else f"{found.clustering:.2f}",
        "Largest": _width(found.largest) if found.largest else "-",
    }


def data(found: Objects) -> dict[str, Cell]:
    """Fill `COLUMNS` of the CSV."""
    widths = (found.largest.diameter, found.largest.physical_diameter) if found.largest else ()
    values = (found.count, found.clustering, *(found.clustering_interval or (None, None)), *widths)
    return dict(zip(COLUMNS, values, strict=False))


def _width(widest: Largest) -> str:
    return text.length(widest.diameter, widest.physical_diameter)


def _arrangement(found: Objects) -> str:
    if found.network:
        return "most of it is one connected network, so it has no clustering index"
    if found.clustering is None or found.clustering_interval is None:
        return "no clustering index: the objects are too few, or so dense that they merge"
    low, high = found.clustering_interval
    word = "clustered" if low > 1 else "evenly spaced" if high < 1 else "as if placed at random"
    return f"clustering {span(found.clustering, (low, high))}: {word}"
