"""Catch fields that show the same piece of the specimen: copies, and neighbouring slices."""

import math
from collections.abc import Sequence

import numpy as np

from texstat_cli.engine.arrays import Array, outer, transform
from texstat_cli.errors import InputError

# By dimension: cosines along each axis, and the radial index below which lighting may rule them.
COSINES = {1: 400, 2: 36, 3: 11}
SLOWEST = {1: 8, 2: 7, 3: 4}
# Hann's window ties each cosine to its neighbours: along an axis, so many count as one sign.
TIED = 1.6
# Two fields are one piece if their signs correlate this well, and a run of them if on average
SAME_PIECE = 0.3
RUN = 0.1
# each does so with the next; in both cases by so many standard errors.
EVIDENCE = 6.0
# Fields compared with all the others at a time.
BATCH = 512


def fingerprint(cell_means: Array | None) -> str:
    """Take the signs of a field's slow cosines, which do not depend on its size or grey scale."""
    if cell_means is None:
        return ""
    ndim = cell_means.ndim
    places = [(np.arange(length) + 0.5) / length for length in cell_means.shape]
    orders = np.arange(COSINES[ndim])
    cosines = [np.cos(np.pi * np.outer(orders, x)) * np.sin(np.pi * x) ** 2 for x in places]
    coefficients = transform(_details(cell_means), cosines)
    resolved = outer(orders < len(x) for x in places)
    fast = (np.indices(coefficients.shape) ** 2).sum(0) >= SLOWEST[ndim] ** 2
    signs = np.sign(coefficients * resolved * fast).astype(int)
    return "".join(np.array(["0", "+", "-"])[signs.ravel()])


def _details(cell_means: Array) -> Array:
    """Each cell less its neighbours, and 0 beside a gap, so that a shared mask leaves no trace."""
    details = np.zeros(cell_means.shape)
    for axis, length in enumerate(cell_means.shape):
        if length > 2:
            margins = [(int(other == axis),) * 2 for other in range(cell_means.ndim)]
            details -= np.pad(np.diff(cell_means, 2, axis), margins)
    return np.asarray(np.nan_to_num(details))


def require_independent(names: Sequence[str], fingerprints: Sequence[str], ndim: int) -> None:
    """Refuse fields whose features lie in the same places."""
    if len(names) < 2 or not all(fingerprints):
        return
    codes = np.array([np.frombuffer(code.encode(), np.uint8) for code in fingerprints])
    signs = (codes == ord("+")).astype(np.float32) - (codes == ord("-"))
    used = np.abs(signs)
    pair = _same_piece(signs, used, TIED**ndim) or _run(signs, used, TIED**ndim)
    if pair is not None:
        raise InputError(
            f"{names[pair[0]]} and {names[pair[1]]} show the same features, so they are not "
            "independent fields. If those are dust on the camera, hide it with --mask. If not, "
            "remove any copy, or read the slices of a volume with --stack."
        )


def _same_piece(signs: Array, used: Array, tied: float) -> tuple[int, int] | None:
    for start in range(0, len(signs), BATCH):
        agreement = signs[start : start + BATCH] @ signs.T
        counts = used[start : start + BATCH] @ used.T
        needed = np.maximum(SAME_PIECE * counts, EVIDENCE * np.sqrt(tied * counts))
        pairs = np.argwhere(np.triu(agreement > needed, start + 1))
        if len(pairs):
            return start + int(pairs[0, 0]), int(pairs[0, 1])
    return None


def _run(signs: Array, used: Array, tied: float) -> tuple[int, int] | None:
    agreement = (signs[1:] * signs[:-1]).sum(1)
    count = float((used[1:] * used[:-1]).sum())
    if agreement.sum() <= max(RUN * count, EVIDENCE * math.sqrt(tied * count)):
        return None
    first = int(agreement.argmax())
    return first, first + 1
