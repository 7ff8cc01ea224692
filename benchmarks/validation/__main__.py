"""Regenerate the tables and figures of docs/validation.md. Everything is seeded."""

import multiprocessing

if __name__ == "__main__":
    from benchmarks.validation import papers, rates

    with multiprocessing.get_context("spawn").Pool(initializer=rates.one_thread) as pool:
        papers.blanc(pool)
        papers.priebe()
        for study in (rates.false_alarms, rates.power, rates.scan_power, rates.correction):
            study(pool)
