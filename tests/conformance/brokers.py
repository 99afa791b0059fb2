"""Apache Kafka's own brokers, from Maven Central, on loopback."""

import asyncio
import shutil
import signal
import socket
import subprocess
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

HOST = "127.0.0.1"
JVM = ["java", "-Xmx1500m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"]
CLUSTER_ID = "d2Vpci1jb25mb3JtYW5jZQ"
SECONDS_TO_START = 120
# Thousands of partitions on a small machine.
FRUGAL = {
    "log.index.size.max.bytes": 262_144,
    "log.cleaner.dedupe.buffer.size": 4_000_000,
    "log.segment.delete.delay.ms": 1000,
    "num.network.threads": 2,
    "num.io.threads": 4,
}


def install(release: str, folder: Path) -> str:
    """Gives the class path."""
    home = folder / release
    if not (home / "lib").exists():
        home.mkdir(parents=True, exist_ok=True)
        shutil.copy(Path(__file__).with_name("pom.xml"), home)
        maven = ["mvn", "-q", "-B", "dependency:copy-dependencies", "-DoutputDirectory=new"]
        subprocess.run([*maven, f"-Dkafka.version={release}"], cwd=home, check=True)
        (home / "new").rename(home / "lib")
    return f"{home}/lib/*"


def free_ports(count: int) -> list[int]:
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server((HOST, 0))).getsockname()[1] for _ in range(count)]


class Brokers:
    """Three nodes in KRaft mode. The last is also the only controller, as the model's does not fail."""

    def __init__(self, class_path: str, folder: Path, settings: Mapping[str, object]) -> None:
        self.java, self.folder = [*JVM, "-cp", class_path], folder
        controller, *places = [(HOST, port) for port in free_ports(10)]
        self.addresses = places[:3]
        # Each has a second listener, and tells those who come by it to use another address, where a proxy can stand.
        self.proxied = list(zip(places[3:6], places[6:], strict=True))
        self.processes: dict[int, subprocess.Popen[bytes]] = {}
        for node, (direct, (inner, outer)) in enumerate(zip(self.addresses, self.proxied, strict=True)):
            listeners = f"PLAINTEXT://{HOST}:{direct[1]},PROXIED://{HOST}:"
            own = {
                "node.id": node,
                "process.roles": "broker,controller" if node == 2 else "broker",
                "listeners": f"{listeners}{inner[1]}" + f",CONTROLLER://{HOST}:{controller[1]}" * (node == 2),
                "advertised.listeners": f"{listeners}{outer[1]}",
                "listener.security.protocol.map": "PLAINTEXT:PLAINTEXT,PROXIED:PLAINTEXT,CONTROLLER:PLAINTEXT",
                "controller.listener.names": "CONTROLLER",
                "controller.quorum.voters": f"2@{HOST}:{controller[1]}",
                "log.dirs": folder / f"data-{node}",
            }
            self.file(node).write_text("".join(f"{k}={v}\n" for k, v in {**FRUGAL, **settings, **own}.items()))

    def file(self, node: int) -> Path:
        return self.folder / f"{node}.properties"

    def launch(self, node: int, *words: str | Path) -> subprocess.Popen[bytes]:
        with self.file(node).with_suffix(".log").open("ab") as log:
            level = "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn"
            self.processes[node] = subprocess.Popen([*self.java, level, *words], stdout=log, stderr=log)
        return self.processes[node]

    def failure(self, node: int) -> RuntimeError:
        return RuntimeError(f"broker {node} did not start:\n{self.file(node).with_suffix('.log').read_text()[-3000:]}")

    def format(self) -> None:
        for node in range(3):
            self.launch(node, "kafka.tools.StorageTool", "format", "-t", CLUSTER_ID, "-c", self.file(node))
        for node, process in self.processes.items():
            if process.wait() != 0:
                raise self.failure(node)

    def start(self, *nodes: int) -> None:
        deadline = time.monotonic() + SECONDS_TO_START
        for node, process in [(node, self.launch(node, "kafka.Kafka", self.file(node))) for node in nodes]:
            while not self.listens(node):
                if process.poll() is not None or time.monotonic() > deadline:
                    raise self.failure(node)
                time.sleep(0.2)

    def listens(self, node: int) -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(self.addresses[node]) == 0

    def stop(self, node: int) -> None:
        self.processes[node].terminate()
        self.processes[node].wait()

    def kill(self, node: int) -> None:
        self.processes[node].kill()
        self.processes[node].wait()

    async def bring_about(self, event: str) -> None:
        verb, node = event.split()
        await asyncio.to_thread(getattr(self, verb), int(node))


@contextmanager
def running(class_path: str, settings: Mapping[str, object]) -> Iterator[Brokers]:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the brokers are ended then too.
    # In memory, since creating a partition syncs several files.
    with TemporaryDirectory(dir="/dev/shm") as folder:
        brokers = Brokers(class_path, Path(folder), settings)
        try:
            brokers.format()
            brokers.start(2, 1, 0)
            yield brokers
        finally:
            for node in brokers.processes:
                brokers.kill(node)
