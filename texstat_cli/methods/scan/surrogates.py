"""P-values from simulated clean data."""

from __future__ import annotations

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.methods.scan.calibration import SUSPECTS, fit_tail

SURROGATES = 399


def surrogate_p_value(observed: float, surrogates: Array) -> float:
    """Rank a statistic among its surrogates. Past the last few, their tail is continued."""
    ordered = np.sort(surrogates)[::-1]
    rank = 1 + float(np.count_nonzero(ordered >= observed))
    if rank <= SUSPECTS:
        beyond = float(
            fit_tail(ordered, 0, 1e-300).count(np.array(min(observed, 1e6 * ordered[0])))
        )
        rank = min(SUSPECTS, beyond)
    return float(rank / (len(ordered) + 1))
