"""What every family of sequences needs: finding a leader or a coordinator, and waiting out an error that passes."""

import asyncio
import io
import time
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any

from kio.records.readers import read_batch
from kio.records.schema import NewRecordBatch, Record
from kio.records.writers import write_batch
from wire import Wire, build

# The sole controller, which is never stopped. Broker 0 begins as the leader and the coordinator of everything.
STEADY_BROKER = 2
SHORT_TIMEOUT = timedelta(seconds=6)
LONG_TIMEOUT = timedelta(minutes=15)
GROUP, TRANSACTION = 0, 1
TRANSACTIONAL, CONTROL = 0x10, 0x20
PASSING = {
    "concurrent_transactions",
    "coordinator_load_in_progress",
    "coordinator_not_available",
    "not_coordinator",
    "not_leader_or_follower",
    "unknown_topic_or_partition",
}
TRIES = 200


class NoLeader(Exception):
    pass


def error_of(answer: Any) -> str:
    """AddPartitionsToTxn alone has another name for the field."""
    return str((answer.error_code if hasattr(answer, "error_code") else answer.partition_error_code).name)


def verdict(answer: Any, success: str = "ok") -> str:
    return success if error_of(answer) == "none" else error_of(answer).upper()


class Session:
    """One sequence's client. A step calls the method of its name, which gives the answer in words."""

    partitions = 0
    passing = PASSING

    def __init__(self, wire: Wire, name: str, patience: float) -> None:
        self.wire = wire
        self.name = self.topic = self.group = name
        self.patience = patience  # Seconds in which a cluster does what it can do at once.
        self.replicas = [0, 1, 2]
        self.settings: dict[str, str] = {}
        self.places: dict[object, int] = {}
        self.producer_names = {-1: "plain"}
        self.records_made = 0
        self.first_second = int(time.time())

    async def begin(self) -> None:
        pass

    def before_event(self) -> None:
        self.places.clear()

    async def after_event(self) -> str:
        return "ok"

    async def after_step(self, answer: str) -> str:
        return answer

    async def persist(self, attempt: Callable[[], Awaitable[Any]]) -> Any:
        for _ in range(TRIES):
            answer = await attempt()
            if error_of(answer) not in self.passing:
                break
            self.places.clear()
            await asyncio.sleep(0.05)
        return answer

    async def partition_state(self, partition: int) -> Any:
        topics = [{"topic_id": None, "name": self.topic}]
        known = await self.wire.ask(
            STEADY_BROKER, "metadata", 12, topics=topics, include_topic_authorized_operations=False
        )
        return next(one for one in known.topics[0].partitions if one.partition_index == partition)

    async def ask_leader(
        self, partition: int, api: str, version: int, pick: Callable[[Any], Any], **fields: Any
    ) -> Any:
        async def attempt() -> Any:
            if partition not in self.places:
                self.places[partition] = (await self.partition_state(partition)).leader_id
            if self.places[partition] < 0:
                raise NoLeader
            return pick(await self.wire.ask(self.places[partition], api, version, **fields))

        return await self.persist(attempt)

    async def coordinator(self, kind: int, key: str) -> int:
        async def attempt() -> Any:
            found = await self.wire.ask(STEADY_BROKER, "find_coordinator", 4, key_type=kind, coordinator_keys=[key])
            return found.coordinators[0]

        if (kind, key) not in self.places:
            self.places[kind, key] = (await self.persist(attempt)).node_id
        return self.places[kind, key]

    async def key_of_broker_0(self, kind: int, stem: str) -> str:
        """The two clusters spread keys differently."""
        for number in range(TRIES):
            if await self.coordinator(kind, key := f"{stem}-{number}") == 0:
                return key
        raise RuntimeError("broker 0 coordinates nothing")

    async def ask_coordinator(
        self, kind: int, key: str, api: str, version: int, pick: Callable[[Any], Any] = lambda one: one, **fields: Any
    ) -> Any:
        async def attempt() -> Any:
            return pick(await self.wire.ask(await self.coordinator(kind, key), api, version, **fields))

        return await self.persist(attempt)

    async def append(self, partition: int, version: int, batch: dict[str, int], count: int, **fields: Any) -> Any:
        """Record N has the value N, and is dated N seconds after the first."""
        numbers = range(self.records_made + 1, self.records_made + count + 1)
        self.records_made += count
        common = {"attributes": 0, "key": None, "headers": ()}
        start = datetime.fromtimestamp(self.first_second, UTC)
        made = [
            {"offset": index, "timestamp": start + timedelta(seconds=number), "value": b"%d" % number, **common}
            for index, number in enumerate(numbers)
        ]
        out = io.BytesIO()
        write_batch(out, build(NewRecordBatch, {**batch, "records": build(Record, made)}))
        data = [{"name": self.topic, "partition_data": [{"index": partition, "records": out.getvalue()}]}]
        return await self.ask_leader(
            partition,
            "produce",
            version,
            lambda response: response.responses[0].partition_responses[0],
            timeout=timedelta(seconds=30),
            topic_data=data,
            **fields,
        )

    def batch_text(self, batch: Any) -> str:
        content = ",".join(record.value.decode() for record in batch.records if not batch.attributes & CONTROL)
        content = content or ("commit" if batch.records[0].key[3] else "abort")
        producer = f"{self.producer_names.get(batch.producer_id)}.{batch.producer_epoch}.{batch.base_sequence}"
        return f"[{batch.base_offset} epoch {batch.partition_leader_epoch} {producer}: {content}]"

    async def fetch(
        self, partition: int = 0, offset: int = 0, committed: int = 0, last_epoch: int = -1, current_epoch: int = -1
    ) -> str:
        wanted = {"partition": partition, "fetch_offset": offset, "partition_max_bytes": 1 << 20}
        wanted |= {"last_fetched_epoch": last_epoch, "current_leader_epoch": current_epoch}
        got = await self.ask_leader(
            partition,
            "fetch",
            12,
            lambda response: response.responses[0].partitions[0],
            max_wait=timedelta(),
            min_bytes=0,
            isolation_level=committed,
            topics=[{"topic": self.topic, "partitions": [wanted]}],
            forgotten_topics_data=[],
        )
        if got.diverging_epoch.epoch >= 0:
            return f"diverges: epoch {got.diverging_epoch.epoch} ends at {got.diverging_epoch.end_offset}"
        words = [f"start {got.log_start_offset}, stable {got.last_stable_offset}, end {got.high_watermark}"]
        data, at, end = got.records or b"", 0, 0
        while at < len(data):
            batch, size = read_batch(data, at)
            at, end = at + size, batch.base_offset + len(batch.records)
            words.append(self.batch_text(batch))
        # A broker may also list transactions that begin beyond what it has sent.
        aborted = sorted((one.first_offset, one.producer_id) for one in got.aborted_transactions or ())
        words += [f"aborted {self.producer_names[producer]} from {first}" for first, producer in aborted if first < end]
        return verdict(got, " ".join(words))

    async def committed_offsets(self, stable: int, **member: Any) -> list[str]:
        group = {"group_id": self.group, "topics": [{"name": self.topic, "partition_indexes": [0, 1]}], **member}
        got = await self.ask_coordinator(
            GROUP, self.group, "offset_fetch", 9, lambda one: one.groups[0], groups=[group], require_stable=bool(stable)
        )
        if error_of(got) != "none":
            return [verdict(got)]
        entries = sorted(got.topics[0].partitions, key=lambda one: one.partition_index)
        return [verdict(one, str(one.committed_offset)) for one in entries]

    async def committed(self, stable: int = 0) -> str:
        return " ".join(await self.committed_offsets(stable))

    async def commit_offsets(self, api: str, version: int, partitions: list[int], offset: int, **fields: Any) -> str:
        entries = [{"partition_index": one, "committed_offset": offset, "committed_metadata": ""} for one in partitions]
        got = await self.ask_coordinator(
            GROUP,
            self.group,
            api,
            version,
            lambda response: response.topics[0].partitions[0],
            group_id=self.group,
            topics=[{"name": self.topic, "partitions": entries}],
            **fields,
        )
        return verdict(got)

    async def commit_in_transaction(self, partitions: list[int], offset: int, **member: Any) -> str:
        ask = partial(self.ask_coordinator, TRANSACTION, self.name, transactional_id=self.name)
        given = await ask("init_producer_id", 4, transaction_timeout=LONG_TIMEOUT)
        producer = {"producer_id": given.producer_id, "producer_epoch": given.producer_epoch}
        await ask("add_offsets_to_txn", 3, group_id=self.group, **producer)
        fields = {"transactional_id": self.name, **producer, **member}
        answer = await self.commit_offsets("txn_offset_commit", 3, partitions, offset, **fields)
        for _ in range(2):  # The second is answered once the marker has been written.
            await ask("end_txn", 3, committed=True, **producer)
        return answer
