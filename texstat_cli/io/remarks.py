"""Catch what the decoders log while they work for us, and leave logging as it was."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

LIBRARIES = ("tifffile", "imagecodecs")

_lock = threading.Lock()


@contextmanager
def caught_remarks() -> Iterator[list[str]]:
    """Keep this thread's remarks off the terminal. Other threads' are logged as usual."""
    remarks: list[str] = []
    thread = threading.get_ident()
    loggers = [logging.getLogger(library) for library in LIBRARIES]

    def catch(record: logging.LogRecord) -> bool:
        if threading.get_ident() != thread:
            return True
        remarks.append(record.getMessage())
        return False

    # The lists are replaced and not changed, as another thread may be going through them.
    with _lock:
        for logger in loggers:
            logger.filters = [catch, *logger.filters]
    try:
        yield remarks
    finally:
        with _lock:
            for logger in loggers:
                logger.filters = [other for other in logger.filters if other is not catch]
