#!/usr/bin/env python3
"""Puts a real idempotent producer and real brokers through schedules in which the model repeats or loses a record."""

import argparse
import asyncio
import re
import sys
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from datetime import timedelta
from pathlib import Path

import brokers
from proxy import Proxy
from rounds import Round
from session import STEADY_BROKER, Session
from wire import Wire

HERE = Path(__file__).parent
SECONDS_FOR_A_SCHEDULE = 90


class Trial:
    """One partition, led by broker 0, and one producer that reaches each broker through a proxy."""

    def __init__(self, cluster: brokers.Brokers, proxies: list[Proxy], name: str) -> None:
        self.cluster, self.proxies = cluster, proxies
        self.wire = Wire(cluster.addresses)
        self.round = Round(self.wire, cluster.bring_about, care=1)
        self.session = Session(self.wire, name, 0)
        self.records = 0

    async def begin(self, client: str, replicas: int, *settings: str) -> None:
        self.session.partitions, self.session.replicas = 1, list(range(replicas))
        other = Session(self.wire, self.session.name + "-other", 0)
        other.partitions, other.replicas = 1, [1]
        await self.round.create_topics([self.session, other])
        host, port = self.cluster.proxied[STEADY_BROKER][1]
        quiet = "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn"
        start = (
            [*self.cluster.java, quiet, f"{HERE}/Send.java"]
            if client == "java"
            else [sys.executable, f"{HERE}/send.py"]
        )
        words = [f"bootstrap.servers={host}:{port}", "enable.idempotence=true", *settings]
        pipe = asyncio.subprocess.PIPE
        self.producer = await asyncio.create_subprocess_exec(*start, *words, stdin=pipe, stdout=pipe)
        # Record 0 gives it a second connection, on which it can hear of a new leader while the first is held up.
        await self.send(to=1, topic=other.topic)

    async def send(self, to: int, topic: str = "") -> None:
        """One record, in a batch of its own. It returns once that broker's proxy has the batch."""
        assert self.producer.stdin
        before = self.proxies[to].batches_seen
        self.producer.stdin.write(f"{topic or self.session.topic} {self.records}\n".encode())
        self.records += 1
        while self.proxies[to].batches_seen == before:
            await asyncio.sleep(0.01)
        await asyncio.sleep(0.3)

    async def move_leader(self, to: int) -> None:
        """As an operator does it, by putting that replica first. Producers get three seconds to hear of it."""
        order = sorted(self.session.replicas, key=lambda one: one != to)
        name, timeout = self.session.topic, timedelta(seconds=30)
        wanted = [{"name": name, "partitions": [{"partition_index": 0, "replicas": order}]}]
        await self.wire.ask(STEADY_BROKER, "alter_partition_reassignments", 0, timeout=timeout, topics=wanted)
        while (await self.session.partition_state(0)).leader_id != to:
            chosen = [{"topic": name, "partitions": [0]}]
            await self.wire.ask(
                STEADY_BROKER, "elect_leaders", 2, election_type=0, topic_partitions=chosen, timeout=timeout
            )
            await asyncio.sleep(0.2)
        await asyncio.sleep(3)

    async def outcome(self) -> str:
        reports, _ = await self.producer.communicate(b"")
        self.wire.close()
        stored = re.findall(r": ([\d,]+)]", await self.session.fetch())
        failed = [line.split()[0] for line in reports.decode().splitlines() if line.endswith("failed")]
        if len(reports.splitlines()) != self.records:
            raise RuntimeError(f"the producer reported only this: {reports!r}")
        return f"stored {' '.join(stored).replace(',', ' ')}; reported as failed: {' '.join(failed) or 'none'}"


async def answers_lost(trial: Trial, client: str = "java", restarts: bool = False) -> None:
    await trial.begin(client, 1)
    await trial.send(to=0)
    trial.proxies[0].passes_answers = False
    await trial.send(to=0)
    await trial.send(to=0)
    if restarts:
        trial.wire.close()
        for event in ("stop 0", "start 0"):
            await trial.cluster.bring_about(event)
    trial.proxies[0].cut()


async def control(trial: Trial) -> None:
    """Two answers are lost with a connection. Idempotence is made for this, and it works."""
    await answers_lost(trial)


async def control_librdkafka(trial: Trial) -> None:
    """The same with librdkafka."""
    await answers_lost(trial, "librdkafka")


async def snapshot_forgets_batches(trial: Trial) -> None:
    """Two answers are lost as the only replica restarts. The producer has its default settings."""
    await answers_lost(trial, restarts=True)


async def epoch_bump_resends(trial: Trial) -> None:
    """Two answers are held up as the leader moves, and five more batches make the new leader forget those two."""
    await trial.begin("java", 3, "metadata.max.age.ms=1000", "request.timeout.ms=15000", "delivery.timeout.ms=30000")
    await trial.send(to=0)
    trial.proxies[0].passes_answers = False
    await trial.send(to=0)
    await asyncio.sleep(3)
    await trial.send(to=0)
    await trial.move_leader(to=1)
    for _ in range(5):
        await trial.send(to=1)


async def kafka_15591(trial: Trial) -> None:
    """The first batch is held up as the leader moves. The new leader takes the second, and its answer is lost."""
    await trial.begin("java", 3, "metadata.max.age.ms=1000")
    trial.proxies[0].batches_allowed = trial.proxies[0].batches_seen
    await trial.send(to=0)
    await trial.move_leader(to=1)
    trial.proxies[1].batches_allowed = trial.proxies[1].batches_seen
    await trial.send(to=1)
    trial.proxies[1].passes_answers = False
    trial.proxies[1].batches_allowed += 1
    for proxy in trial.proxies[:2]:
        await asyncio.sleep(1)
        proxy.cut()


async def kafka_15591_librdkafka(trial: Trial) -> None:
    """The leader moves away and back. The first batch arrives while it is away, and the second once it is back."""
    await trial.begin("librdkafka", 3)
    proxy = trial.proxies[0]
    proxy.batches_allowed = proxy.batches_seen
    await trial.send(to=0)
    await trial.send(to=0)
    proxy.passes_answers = False
    for leader in (1, 0):
        await trial.move_leader(to=leader)
        proxy.batches_allowed += 1
        await asyncio.sleep(1)
    proxy.batches_allowed, proxy.passes_answers = float("inf"), True


EXPECTED: dict[Callable[[Trial], Awaitable[None]], str] = {
    control: "stored 1 2 3; reported as failed: none",
    control_librdkafka: "stored 1 2 3; reported as failed: none",
    snapshot_forgets_batches: "stored 1 2 3 2 3; reported as failed: none",
    epoch_bump_resends: "stored 1 2 3 4 5 6 7 8 3; reported as failed: 2",
    kafka_15591: "stored 2 1 2; reported as failed: none",
    kafka_15591_librdkafka: "stored 2; reported as failed: none",
}
SCHEDULES = {schedule.__name__.replace("_", "-"): schedule for schedule in EXPECTED}


async def reproduce(cluster: brokers.Brokers, name: str) -> bool:
    schedule = SCHEDULES[name]
    proxies = [Proxy(inner) for inner, _ in cluster.proxied]
    async with AsyncExitStack() as stack, asyncio.timeout(SECONDS_FOR_A_SCHEDULE):
        for proxy, (_, outer) in zip(proxies, cluster.proxied, strict=True):
            await stack.enter_async_context(await asyncio.start_server(proxy.accept, *outer))
            stack.callback(proxy.cut)
        trial = Trial(cluster, proxies, name)
        await trial.round.settle(set())
        await schedule(trial)
        outcome = await trial.outcome()
    is_expected = outcome == EXPECTED[schedule]
    print(
        f"{name}: {schedule.__doc__}\n  {outcome}" + ("" if is_expected else f"\n  expected: {EXPECTED[schedule]}"),
        flush=True,
    )
    return is_expected


def main() -> int:
    parser = argparse.ArgumentParser("./dev reproduce", description=__doc__)
    parser.add_argument("folder", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--only", choices=SCHEDULES, help="this schedule alone")
    parser.add_argument("--release", default="4.4.0", help="of the brokers and the Java client")
    asked = parser.parse_args()
    with brokers.running(brokers.install(asked.release, asked.folder), {"min.insync.replicas": 2}) as cluster:
        results = [asyncio.run(reproduce(cluster, name)) for name in ([asked.only] if asked.only else SCHEDULES)]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
