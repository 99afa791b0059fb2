import json
import os
import shlex
import signal
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from kafka import Cluster
from wire import Connection

WEIR = os.environ["WEIR"]

PRELUDE = f"""
import json, os, sys, time
sys.path.append({str(Path(__file__).parent)!r})
from wire import *
def deliver(lines, table="weir.test.records"):
    call = Connection(os.environ["WEIR_ADDRESS"]).opened(table=table)
    call.send(*(record(offset, line) for offset, line in enumerate(lines)))
    if call.half_close().status() != 0:
        sys.exit(1)
"""


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TMPDIR", str(tmp_path))


@pytest.fixture
def weir():
    """Runs a command to its end, and gives its report with its status."""

    def run(*words):
        done = subprocess.run([WEIR, *words, "--json"], capture_output=True, text=True, timeout=200)
        return json.loads(done.stdout) | {"status": done.returncode, "stderr": done.stderr}

    return run


@pytest.fixture
def story():
    return lambda *words: subprocess.run([WEIR, "replay", *words], capture_output=True, text=True).stdout


@pytest.fixture
def program(tmp_path):
    """Makes a command of Python source, which can use wire.py and `deliver`."""

    def make(source, name="program.py"):
        (tmp_path / name).write_text(PRELUDE + textwrap.dedent(source))
        return shlex.join([sys.executable, str(tmp_path / name)])

    return make


class Server:
    def __init__(self, words):
        command = [WEIR, "serve", "zerobus", "--json", "--table-out", "rows.jsonl", *words]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        self.address = self.process.stderr.readline().removeprefix("listening on ").strip()
        self.certificate = self.process.stderr.readline().split()[-1]

    def connect(self, tls=False):
        return Connection(self.address, self.certificate if tls else None)

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        return json.loads(self.process.communicate(timeout=30)[0]) | {"status": self.process.returncode}

    def rows(self):
        return [json.loads(line) for line in Path("rows.jsonl").read_text().splitlines()]


@pytest.fixture
def serve():
    """Starts a server in the background, by default a quick one without faults."""
    servers = []

    def start(*words, faults="none"):
        quick = ["--defaults", "--set=server.group_commit_ms=1", "--set=server.sync_ms=1"]
        servers.append(Server([*quick, "--set=server.ack_interval_ms=1", "--faults", faults, *words]))
        return servers[-1]

    yield start
    for server in servers:
        server.process.kill()
        server.process.wait()


@pytest.fixture
def kafka():
    """Starts a cluster in the background, without faults."""
    clusters = []

    def start(*words):
        clusters.append(Cluster(words))
        return clusters[-1]

    yield start
    for cluster in clusters:
        cluster.process.kill()
        cluster.process.wait()
