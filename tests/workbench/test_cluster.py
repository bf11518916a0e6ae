"""Clusters that fail. Each is made of processes of our own, on the loopback address."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.workbench.test_cli import fcg
from tests.workbench.test_play import until
from workbench.running.cluster import ClusterError, open_cluster

pytest.importorskip("distributed")

ROOT = Path(__file__).parents[2]


class Cluster:
    def __init__(self, folder, start):
        self._start, self._file = start, folder / "scheduler.json"
        self.scheduler = self._run("scheduler", "--port", "0", "--dashboard-address", "127.0.0.1:0")
        until(lambda: self._file.exists() and self._file.read_text().rstrip().endswith("}"))
        self.address = json.loads(self._file.read_text())["address"]

    def _run(self, part, *options):
        shared = "--host", "127.0.0.1", "--no-dashboard", "--scheduler-file", self._file
        return self._start(f"distributed.cli.dask_{part}", *shared, *options)

    def add_worker(self):
        options = "--no-nanny", "--nthreads", "1", "--dashboard-address", "127.0.0.1:0"
        return self._run("worker", *options)


@pytest.fixture
def start():
    """Runs a module in a process that ends with the test."""
    processes = []

    def run(*arguments, **streams):
        command = [sys.executable, "-m", *map(str, arguments)]
        streams = {"stderr": subprocess.DEVNULL} | streams
        processes.append(subprocess.Popen(command, cwd=ROOT, text=True, **streams))
        return processes[-1]

    yield run
    for process in processes:
        process.kill()
        process.wait()


@pytest.fixture
def cluster(tmp_path, start):
    return Cluster(tmp_path, start)


def test_a_cluster_without_workers(cluster, tmp_path, monkeypatch):
    monkeypatch.setenv("FCG_CLUSTER_WAIT", "0")
    status, output, said = fcg("comprehend", "demo", "--cluster", cluster.address, stdin=b"a dog")
    assert (status, output) == (2, "")
    assert "has no workers" in said and "no input was done" in said
    status, _, said = fcg("play", "naming", "--cluster", cluster.address, "--out", tmp_path / "out")
    assert status == 2 and "has no workers" in said and "0 of 1 runs are finished" in said


def test_a_worker_that_comes_late_is_waited_for(cluster, capsys):
    with open_cluster(cluster.address) as executor:
        future = executor.submit(abs, -3)
        until(lambda: "has no workers; waiting" in capsys.readouterr().err)
        cluster.add_worker()
        assert future.result() == 3


def test_workers_that_lack_a_module(cluster):
    cluster.add_worker()
    with open_cluster(cluster.address) as executor, pytest.raises(ClusterError, match="not_here"):
        executor.submit(__import__, "not_here").result()


def test_a_stream_that_loses_its_scheduler_says_how_far_it_came(cluster, start, tmp_path):
    cluster.add_worker()
    (lines := tmp_path / "lines").write_text("a dog\n" * 1_000_000)
    with lines.open() as given, (written := tmp_path / "written").open("w") as output:
        call = "workbench", "comprehend", "demo", "--cluster", cluster.address
        command = start(*call, stdin=given, stdout=output, stderr=subprocess.PIPE)
    until(written.read_text)
    cluster.scheduler.kill()
    said = command.communicate()[1]
    assert command.returncode == 2 and "Traceback" not in said
    done = len(written.read_text().splitlines())
    assert f"has stopped answering; the output covers the inputs up to number {done:,}\n" in said


def test_an_experiment_that_loses_its_workers_can_be_resumed(cluster, start, tmp_path, monkeypatch):
    worker, out = cluster.add_worker(), tmp_path / "out"
    with open_cluster(cluster.address) as executor:
        executor.submit(abs, 0).result()
    monkeypatch.setenv("FCG_CLUSTER_WAIT", "0")
    call = "workbench", "play", "naming", "--games", 500, "--runs", 8, "--out", out
    command = start(*call, "--cluster", cluster.address, stderr=subprocess.PIPE)
    until(lambda: any(out.glob("run-*/summary.json")))
    worker.kill()
    said, finished = command.communicate()[1], len(list(out.glob("run-*/summary.json")))
    assert command.returncode == 2 and "has no workers" in said and f"{finished} of 8 runs" in said
    assert fcg("play", "naming", "--resume", "--out", out)[0] == 0
