import json
import subprocess
import sys

import pytest


@pytest.fixture
def cluster(tmp_path_factory):
    """A scheduler and two worker processes on loopback, in a folder other than the user's."""
    folder, started = tmp_path_factory.mktemp("cluster"), []

    def start(role, *words):
        words = [
            sys.executable,
            "-m",
            f"distributed.cli.dask_{role}",
            *words,
            "--host",
            "127.0.0.1",
            "--no-dashboard",
        ]
        words += ["--dashboard-address", "127.0.0.1:0", "--scheduler-file", "scheduler.json"]
        started.append(subprocess.Popen(words, cwd=folder, stderr=subprocess.DEVNULL))

    try:
        start("scheduler", "--port", "0")
        for _ in range(2):
            start("worker", "--nthreads", "1", "--no-nanny")
        from distributed import Client

        with Client(scheduler_file=str(folder / "scheduler.json"), timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
            address = client.scheduler.address
        yield address, started[1:]
    finally:
        for process in started:
            process.kill()
            process.wait()


def test_a_cluster_gives_the_local_results_though_a_worker_is_killed(cluster, save, texstat, here):
    address, workers = cluster
    for index in range(60):
        save(f"in/{index:02d}.tif", ramp=index % 2)
    words = ["assess", "in", "--tolerance", "0", "--format", "jsonl", "--out", "out", "--overwrite"]
    with subprocess.Popen(
        [sys.executable, "-m", "texstat_cli", *words, "--scheduler", address],
        stdout=subprocess.PIPE,
    ) as process:
        lines = [process.stdout.readline()]
        workers[0].kill()
        assert len(list(here.glob("out/*.json"))) < 60
        lines += process.stdout.readlines()
    assert process.returncode == 1
    local = [json.loads(line) for line in texstat(*words).out.splitlines()]
    for remote, own in zip(map(json.loads, lines), local, strict=True):
        assert (remote["verdict"], remote["outputs"]) == (own["verdict"], own["outputs"])
        assert remote["estimate"]["interval"] == pytest.approx(own["estimate"]["interval"])


def test_without_dask_the_message_says_how_to_install_it(texstat, save, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    done = texstat("assess", save("a.tif"), "--scheduler", "tcp://127.0.0.1:1")
    assert (done.status, 'pip install ".[dask]"' in done.err) == (2, True)
