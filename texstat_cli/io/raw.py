"""Uncompressed arrays in a file, read a band at a time."""

from __future__ import annotations

import math
import threading
from typing import IO, Any

import numpy as np

from texstat_cli.engine.arrays import Array, Shape
from texstat_cli.engine.rows import Rows
from texstat_cli.errors import InputError
from texstat_cli.io.stored import TRUNCATED


class Source:
    """An open file that several threads can read from."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file = file
        self.lock = threading.RLock()
        self.size = file.seek(0, 2)
        file.seek(0)

    def read(self, offset: int, shape: Shape, dtype: np.dtype[Any]) -> Array:
        """Read an array now."""
        values = np.empty(shape, dtype)
        target = values.reshape(-1).view(np.uint8)
        with self.lock:
            self.file.seek(offset)
            if self.file.readinto(target) != values.nbytes:  # type: ignore[attr-defined]
                raise InputError(TRUNCATED)
        return values.astype(dtype.newbyteorder("="), copy=False)

    def rows(self, offset: int, shape: Shape, dtype: np.dtype[Any]) -> Rows:
        """Stand in for an array, whose rows are read when asked for."""
        row_bytes = math.prod(shape[1:]) * dtype.itemsize
        if offset + shape[0] * row_bytes > self.size:
            raise InputError(TRUNCATED)

        def read(start: int, stop: int) -> Array:
            return self.read(offset + start * row_bytes, (stop - start, *shape[1:]), dtype)

        return Rows(shape, dtype.newbyteorder("="), read)
