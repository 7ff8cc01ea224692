"""Whether most fields drift in the same place, which points to the microscope."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.methods.assess.places import locate
from texstat_cli.methods.measure.digest import TREND_POINTS, Digest
from texstat_cli.results.place import Place

# A trend has about this many independent modes.
TREND_MODES = 10
# A drift is shared if most trends correlate this well with the others' mean,
ALIKE = 0.6
# and all pairs do on average by this many standard errors, or almost perfectly.
EVIDENCE = 3.5
ALMOST_PERFECT = 0.9


def shared_drift(fields: Sequence[Digest]) -> Place | None:
    """Correlate the fields' trends."""
    points = [field.trend for field in fields if field.trend]
    if len(points) < 2:
        return None
    trends = _unit(np.array(points))
    total = trends.sum(0)
    pairs = len(trends) * (len(trends) - 1) / 2
    correlation = (total @ total - (trends**2).sum()) / 2 / pairs
    needed = min(EVIDENCE / math.sqrt(pairs * TREND_MODES), ALMOST_PERFECT)
    alike = (trends * _unit(total - trends)).sum(1) > ALIKE
    if correlation < needed or alike.sum() <= len(fields) / 2:
        return None
    return locate(total.reshape((TREND_POINTS,) * fields[0].ndim))


def _unit(rows: Array) -> Array:
    return np.asarray(rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-300))
