import os
from dataclasses import dataclass
from itertools import count, islice
from pathlib import Path

import pytest

from tests.workbench.test_cli import fcg, records
from workbench.running import batch


@dataclass
class Doubler:
    """Kills its worker: always at `fatal`, and at `once` only the first time."""

    marker: Path | None = None
    once: int = -1
    fatal: int = -1

    def __call__(self, item):
        if item == self.fatal or (item == self.once and not self.marker.exists()):
            self.marker.touch()
            os._exit(1)
        return {"status": "ok", "value": 2 * item}

    def failed(self, item, reason):
        return {"status": "error", "value": item}


@pytest.fixture(scope="module")
def cluster():
    from distributed import LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as local:
        yield local.scheduler_address


def test_an_endless_stream_is_read_only_a_little_ahead():
    source = count()
    stream = batch.records(Doubler(), source, 2, None)
    assert [r["value"] for r in islice(stream, 1000)] == list(range(0, 2000, 2))
    stream.close()
    assert next(source) < 1000 + 10 * batch.CHUNK


def test_a_worker_that_dies_loses_no_input(tmp_path):
    found = list(batch.records(Doubler(tmp_path / "died", once=70, fatal=200), range(300), 2, None))
    assert found.pop(200) == {"status": "error", "value": 200}
    assert [r["value"] for r in found] == [2 * i for i in range(300) if i != 200]


def test_a_cluster_worker_that_dies_loses_no_input(tmp_path, cluster):
    found = batch.records(Doubler(tmp_path / "died", once=70), range(300), 1, cluster)
    assert [r["value"] for r in found] == list(range(0, 600, 2))
    assert (tmp_path / "died").exists()


@pytest.mark.parametrize(
    ("command", "lines"),
    [
        (["comprehend", "demo"], [b"a dog", b"dog a", b"\xff", b"the big cats"]),
        (["formulate", "demo"], [b"example", b"(dog"]),
        (["ask", "clevr"], [b"How many cubes are there?", b"Is there a red ball?", b"cube"]),
    ],
)
def test_workers_give_what_one_process_gives(command, lines, cluster):
    def run(*options):
        status, output, _ = fcg(*command, "--json", *options, stdin=b"\n".join(lines * 50))
        return status, [{**record, "ms": 0} for record in records(output)]

    alone = run()
    assert len(alone[1]) == 50 * len(lines)
    assert run("--jobs", 2) == alone
    assert run("--cluster", cluster) == alone


def test_a_large_job_goes_to_a_cluster_without_a_warning(cluster, recwarn):
    job = Doubler()
    job.load = bytes(17 << 20)
    assert [r["value"] for r in batch.records(job, range(300), 1, cluster)] == [*range(0, 600, 2)]
    assert not [warning for warning in recwarn if "large" in str(warning.message)]
