"""Regenerate the tables and figures of docs/validation.md. Everything is seeded."""

import multiprocessing
import os

from texstat_cli.cli.main import LIBRARY_THREADS

if __name__ == "__main__":
    os.environ.update(dict.fromkeys(LIBRARY_THREADS, "1"))
    from benchmarks.validation import papers, rates

    with multiprocessing.get_context("spawn").Pool(initializer=rates.one_thread) as pool:
        papers.blanc(pool)
        papers.priebe()
        for study in (rates.false_alarms, rates.power, rates.scan_power, rates.correction):
            study(pool)
