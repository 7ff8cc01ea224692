"""Uncompressed arrays in a file, read a band at a time."""

from __future__ import annotations

import math
import threading
from typing import IO, Any

import numpy as np

from texstat_cli.engine.arrays import Array, Shape
from texstat_cli.engine.rows import Rows
from texstat_cli.errors import InputError

TRUNCATED = "is truncated: it ends before its pixels do. Copy or export it again."
OVERSTATED = "is corrupt: its header claims far more pixels than the file could hold."


class Source:
    """An open file that several threads can read from."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file, self.lock = file, threading.RLock()
        self.size = file.seek(0, 2)
        file.seek(0)

    def read(self, offset: int, shape: Shape, dtype: np.dtype[Any]) -> Array:
        values = np.empty(shape, dtype)
        with self.lock:
            self.file.seek(offset)
            if self.file.readinto(values.reshape(-1).view(np.uint8)) != values.nbytes:  # type: ignore[attr-defined]
                raise InputError(TRUNCATED)
        return values.astype(dtype.newbyteorder("="), copy=False)

    def rows(self, offset: int, shape: Shape, dtype: np.dtype[Any]) -> Rows:
        row = math.prod(shape[1:]) * dtype.itemsize
        if offset + shape[0] * row > self.size:
            raise InputError(TRUNCATED)
        return Rows(
            shape,
            dtype.newbyteorder("="),
            lambda a, b: self.read(offset + a * row, (b - a, *shape[1:]), dtype),
        )
