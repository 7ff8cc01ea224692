"""P-values from simulated clean data."""

from __future__ import annotations

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.methods.scan.calibration import TRACING, fit_tail

SURROGATES = 399


def surrogate_p_value(observed: float, surrogates: Array) -> float:
    """Rank a statistic among its surrogates. Among the highest, their fitted tail is steadier."""
    ordered = np.sort(surrogates)[::-1]
    rank = 1 + float(np.count_nonzero(ordered >= observed))
    if rank <= TRACING:
        beyond = float(
            fit_tail(ordered, 0, 1e-300).count(np.array(min(observed, 1e6 * ordered[0])))
        )
        rank = min(TRACING, beyond)
    return float(rank / (len(ordered) + 1))
