"""Workers that die, parents that die, and how many workers there are."""

import concurrent.futures
import os
import signal
import subprocess
import sys
import time
from unittest import mock

import pytest
import tifffile

from texstat_cli.batch.run import default_jobs, processes
from texstat_cli.engine import machine

# Run in a process of its own, with the command's handler of SIGTERM. Call 0 stays in the middle
# of a file the first time; given a signal, call 1 gets it in the middle of its own every time.
WRITERS = """
import os, signal, sys, time
from pathlib import Path
from texstat_cli.batch.run import Workers, run_all
from texstat_cli.io.write import atomic

def work(number):
    with atomic(Path(f"out/{number}")):
        if number == 0 and not os.path.exists("begun"):
            os.write(1, b"begun" + os.linesep.encode())
            Path("begun").touch()
            while True:
                time.sleep(0.05)
        if number == 1 and sys.argv[1:]:
            while not os.path.exists("begun"):
                time.sleep(0.01)
            os.kill(os.getpid(), signal.Signals[sys.argv[1]])
            while True:
                time.sleep(0.05)
    return number

signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
print(*run_all(work, [(n,) for n in range(5)], Workers(2, out="out"), lambda *_: "lost"))
"""

forks = pytest.mark.skipif(sys.platform != "linux", reason="the workers must be forked")


@pytest.fixture
def start(here):
    """Start Python in a group of its own. Its output ends only when all its workers have."""
    started = []

    def run(*words):
        started.append(
            subprocess.Popen(
                [sys.executable, *words],
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                start_new_session=True,
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            )
        )
        return started[-1]

    yield run
    for process in started:
        if not process.stdout.closed:
            os.killpg(process.pid, signal.SIGKILL)
            process.communicate()


@forks
@pytest.mark.parametrize("how", ["SIGKILL", "SIGTERM"])
def test_a_worker_that_is_killed_costs_one_input_and_leaves_no_file(start, here, how):
    out, _ = start("-c", WRITERS, how).communicate(timeout=60)
    assert out == b"begun\n0 lost 2 3 4\n"
    assert sorted(os.listdir(here / "out")) == ["0", "2", "3", "4"]


@forks
@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM])
def test_workers_end_with_their_parent_and_leave_no_file(start, here, how):
    process = start("-c", WRITERS)
    assert process.stdout.readline() == b"begun\n"
    process.send_signal(how)
    assert process.communicate(timeout=60) == (b"", b"")
    assert not list(here.glob("out/*.partial"))


def test_ctrl_c_exits_130_and_leaves_nothing_half_written(start, save, here):
    for index in range(60):
        save(f"in/{index}.tif", ramp=1)
    process = start("-m", "texstat_cli", "correct", "in", "--out", "out")
    while not list(here.glob("out/*.tif")) and process.poll() is None:
        time.sleep(0.01)
    os.killpg(process.pid, signal.SIGINT)
    _, errors = process.communicate(timeout=60)
    assert (errors.strip(), process.returncode) == (b"", 130)
    assert not list(here.glob("out/**/*.partial"))
    assert all(tifffile.imread(path).shape == (256, 256) for path in here.glob("out/*.tif"))


@pytest.mark.parametrize(
    ("memberships", "files", "jobs"),
    [
        ("0::/", {"cpu.max": "max 100000", "memory.max": "max"}, 64),
        ("0::/", {"cpu.max": "250000 100000"}, 3),
        ("0::/job/step", {"job/cpu.max": "400000 100000", "job/step/cpu.max": "max 100000"}, 4),
        ("0::/job/step", {"job/memory.max": 3 * 2**30, "job/step/memory.max": "max"}, 5),
        ("4:memory:/job/step", {"memory/job/memory.limit_in_bytes": 3 * 2**30}, 5),
        (
            "3:cpu,cpuacct:/docker/f00d",
            {"cpu,cpuacct/cpu.cfs_quota_us": 200000, "cpu,cpuacct/cpu.cfs_period_us": 100000},
            2,
        ),
        ("3:cpu:/", {"cpu/cpu.cfs_quota_us": -1, "cpu/cpu.cfs_period_us": 100000}, 64),
    ],
)
def test_the_default_jobs_keep_within_control_groups(
    tmp_path, monkeypatch, request, memberships, files, jobs
):
    for name, text in {"memberships": memberships, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    monkeypatch.setattr(machine, "MEMBERSHIPS", tmp_path / "memberships")
    monkeypatch.setattr(machine, "CGROUPS", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    monkeypatch.setattr(os, "sysconf", lambda _: 2**20)
    machine.cores.cache_clear()
    request.addfinalizer(machine.cores.cache_clear)
    assert default_jobs([]) == jobs


def test_windows_is_asked_for_no_more_than_61_workers(monkeypatch):
    pool = mock.Mock()
    monkeypatch.setattr(concurrent.futures, "ProcessPoolExecutor", pool)
    monkeypatch.setattr("multiprocessing.get_context", mock.Mock())
    monkeypatch.setattr(sys, "platform", "win32")
    with processes(128):
        assert pool.call_args.args[0] == 61


def test_a_closed_standard_output_is_no_fault(spawn, save, here):
    done = spawn("curve", save("a.tif"), "--out", "out", preexec_fn=lambda: os.close(1))
    assert (done.returncode, done.stderr) == (0, b"")
    assert (here / "out/a.curve.json").exists()
