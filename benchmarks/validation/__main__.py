"""Regenerate the tables and figures of docs/validation.md. Everything is seeded."""

import multiprocessing
import os
import sys
import time

from benchmarks.pages import Page
from texstat_cli.cli.main import LIBRARY_THREADS


def main() -> None:
    """Run every study, and say on standard error how long each took."""
    page = Page.from_command_line("validation.md", __doc__)
    os.environ.update(dict.fromkeys(LIBRARY_THREADS, "1"))  # before NumPy loads
    from benchmarks.validation import measurement, papers, scans, shading, verdicts
    from benchmarks.validation.study import Study, one_thread

    with multiprocessing.get_context("spawn").Pool(initializer=one_thread) as pool:
        for module in (papers, verdicts, measurement, scans, shading):
            for run in module.STUDIES:
                start = time.perf_counter()
                run(Study(pool, page))
                print(f"{run.__name__}: {time.perf_counter() - start:.0f} s\n", file=sys.stderr)


if __name__ == "__main__":
    main()
