"""A cluster that cannot do the work gets one line. Every server here is the test's own, on the loopback."""

import os
import signal
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

import pytest
from batches import card, clips, pictures
from distributed import Client, LocalCluster
from media import refusal, spawn, wait_until, write_video


@pytest.fixture
def cluster():
    with LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None) as cluster:
        yield cluster


@pytest.fixture
def add_worker(cluster):
    workers = []

    def add(prelude="pass"):
        program = f"{prelude}\nfrom distributed.cli.dask_worker import main; main()"
        options = ["--nthreads=1", "--no-nanny", "--no-dashboard", "--host=127.0.0.1"]
        workers.append(subprocess.Popen([sys.executable, "-c", program, cluster.scheduler_address, *options]))
        with Client(cluster) as client:
            client.wait_for_workers(len(workers), timeout=60)
        return workers[-1]

    yield add
    for worker in workers:
        worker.kill()
        worker.wait()


def start(address):
    return spawn("batch", card("day", a=3), "--out", "out", "--scheduler", address, "--timeout", "2")


def only_line(process, status):
    said = process.communicate(timeout=60)[1]
    assert (process.returncode, said.count("\n")) == (status, 1), said
    assert Path("out").exists() == (status != 2)
    return said


@pytest.mark.parametrize(
    "address", ["tcp://", "tcp://127.0.0.1", "127.0.0.1:x", "127.0.0.1:99999", "odd://127.0.0.1:1"]
)
def test_a_malformed_address(address):
    assert "not a Dask address" in refusal("batch", card("day", a=3), "--out", "out", "--scheduler", address)


@pytest.mark.parametrize("reply", [None, b"", b"HTTP/1.1 400 Bad Request\r\n\r\n"])
def test_a_server_that_is_not_dask(reply):
    def serve():
        held = []
        with suppress(OSError):
            while True:
                held.append(server.accept()[0])
                held[-1].sendall(reply)

    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        if reply is not None:
            server.listen()
            threading.Thread(target=serve, daemon=True).start()
        assert "no Dask scheduler answers" in only_line(start(f"127.0.0.1:{server.getsockname()[1]}"), 2)


def test_a_cluster_with_no_workers(cluster):
    assert "no workers for 2 seconds" in only_line(start(cluster.scheduler_address), 2)


@pytest.mark.parametrize(
    ("prelude", "cause"),
    [
        ("import sys; sys.modules['focustrack'] = None", "same version of focustrack"),
        ("import os; e = os.path.exists; os.path.exists = lambda p: e(p) and 'a.mov' not in str(p)", "cannot see"),
    ],
)
def test_a_worker_that_lacks_something(cluster, add_worker, prelude, cause):
    add_worker(prelude)
    assert cause in only_line(start(cluster.scheduler_address), 2)


@pytest.mark.parametrize(
    ("lost", "status", "cause"),
    [("worker", 1, "no workers"), ("scheduler", 1, "stopped answering"), ("user", 130, "left")],
)
def test_a_loss_midway_keeps_what_is_done(cluster, add_worker, lost, status, cause):
    worker = add_worker()
    write_video(card("day") / "long.mov", pictures(12) * 150)
    process = start(cluster.scheduler_address)
    wait_until(lambda: Path("out/reports/a.mov/result.json").exists())
    {"worker": worker.kill, "scheduler": cluster.close, "user": lambda: os.kill(process.pid, signal.SIGINT)}[lost]()
    assert cause in only_line(process, status)
    assert (clips()["a.mov"]["frames"], clips()["long.mov"]["checked"]) == (3, False)
