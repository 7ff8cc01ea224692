"""The cores and the memory that this process may use, within a container's or a job's limits."""

import functools
import math
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

MEMBERSHIPS = Path("/proc/self/cgroup")
CGROUPS = Path("/sys/fs/cgroup")


@functools.cache
def cores() -> int:
    """Count the cores that this process is bound to, but no more than its CPU quota is worth."""
    limits = [os.cpu_count() or 1]
    if hasattr(os, "sched_getaffinity"):
        limits = [len(os.sched_getaffinity(0))]
    for group in _control_groups("cpu"):
        # Version 2 of cgroups has one file, and version 1 has two.
        numbers = _numbers(group / "cpu.max") or [
            *_numbers(group / "cpu.cfs_quota_us"),
            *_numbers(group / "cpu.cfs_period_us"),
        ]
        if len(numbers) == 2 and min(numbers) > 0:
            quota, period = numbers
            limits.append(math.ceil(quota / period))
    return min(limits)


def memory() -> int:
    """Find the smallest of the machine's memory and its limits, in bytes."""
    limits = [sys.maxsize]
    with suppress(AttributeError, ValueError):  # Windows has no sysconf
        limits.append(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"))
    for group in _control_groups("memory"):
        limits += _numbers(group / "memory.max") + _numbers(group / "memory.limit_in_bytes")
    return min(limits)


def _control_groups(controller: str) -> Iterator[Path]:
    """Yield the folders of this process's Linux control group and of all those above it.

    Docker puts its limits at the top, and Slurm on a group some levels above the task's own.
    """
    try:
        lines = MEMBERSHIPS.read_text().splitlines()
    except OSError:
        return
    for line in lines:
        _, controllers, path = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            own = PurePosixPath(path.lstrip("/"))
            for group in (own, *own.parents):
                yield CGROUPS / controllers / group


def _numbers(path: Path) -> list[int]:
    """Read a limit's numbers. There are none if the file is missing, or says "max"."""
    try:
        return [int(word) for word in path.read_text().split()]
    except OSError, ValueError:
        return []
