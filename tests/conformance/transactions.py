"""Transactions over two partitions and a group's offsets. Producers a and b share an id, and c has its own."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import timedelta
from random import Random
from typing import Any

from session import GROUP, LONG_TIMEOUT, PASSING, SHORT_TIMEOUT, TRANSACTION, TRANSACTIONAL, Session, error_of, verdict

# Of Produce, and of EndTxn and TxnOffsetCommit: before KIP-890, with its new error, and with its new epochs.
VERSIONS = [(9, 3), (11, 4), (12, 5)]


@dataclass
class Producer:
    transactional_id: str
    timeout: timedelta
    id: int = -1
    epoch: int = -1
    sequences: Counter[tuple[int, int]] = field(default_factory=Counter)  # By epoch and partition.

    def fields(self, epoch: int) -> dict[str, Any]:
        claimed = max(0, self.epoch + epoch)
        return {"transactional_id": self.transactional_id, "producer_id": self.id, "producer_epoch": claimed}


class Transactions(Session):
    """A step's `epoch` and `sequence` are added to those that the producer should use."""

    partitions = 2
    passing = PASSING | {"not_enough_replicas"}

    async def configure(self, version: int, short: int = 0) -> None:
        self.produce_version, self.version = VERSIONS[version]
        self.timeout = SHORT_TIMEOUT if short else LONG_TIMEOUT

    async def begin(self) -> None:
        self.group = await self.key_of_broker_0(GROUP, self.name)
        shared, own = [await self.key_of_broker_0(TRANSACTION, f"{self.name}-{one}") for one in "ac"]
        self.producers = {who: Producer(shared, self.timeout) for who in "ab"}
        self.producers["c"] = Producer(own, LONG_TIMEOUT)  # Two that time out together would race with their markers.

    async def ask(self, api: str, version: int, fields: dict[str, Any], **more: Any) -> Any:
        return await self.ask_coordinator(TRANSACTION, fields["transactional_id"], api, version, **fields, **more)

    def adopt(self, who: str, answer: Any) -> str:
        if error_of(answer) == "none":
            self.producers[who].id, self.producers[who].epoch = answer.producer_id, answer.producer_epoch
            self.producer_names.setdefault(answer.producer_id, f"id{len(self.producer_names)}")
        return verdict(answer, f"{self.producer_names.get(answer.producer_id)} epoch {answer.producer_epoch}")

    async def started(self, who: str) -> Producer:
        if self.producers[who].id < 0:
            await self.init(who)
        return self.producers[who]

    async def init(self, who: str) -> str:
        producer = self.producers[who]
        fields = {"transactional_id": producer.transactional_id, "transaction_timeout": producer.timeout}
        return self.adopt(who, await self.ask("init_producer_id", 4, fields))

    async def bump(self, who: str, epoch: int = 0) -> str:
        producer = await self.started(who)
        fields = producer.fields(epoch) | {"transaction_timeout": producer.timeout}
        return self.adopt(who, await self.ask("init_producer_id", 4, fields))

    async def add(self, who: str, partition: int, epoch: int = 0) -> str:
        producer = await self.started(who)
        fields = producer.fields(epoch) | {"topics": [{"name": self.topic, "partitions": [partition]}]}
        got = await self.ask_coordinator(
            TRANSACTION,
            producer.transactional_id,
            "add_partitions_to_txn",
            3,
            lambda response: response.results_by_topic_v3_and_below[0].results_by_partition[0],
            **{f"v3_and_below_{name}": value for name, value in fields.items()},
        )
        return verdict(got)

    async def send(self, who: str, partition: int, epoch: int = 0, sequence: int = 0) -> str:
        producer = await self.started(who)
        batch = producer.fields(epoch)
        del batch["transactional_id"]
        place = batch["producer_epoch"], partition
        batch |= {"base_sequence": max(0, producer.sequences[place] + sequence), "attributes": TRANSACTIONAL}
        got = await self.append(
            partition, self.produce_version, batch, 1, acks=-1, transactional_id=producer.transactional_id
        )
        if error_of(got) == "none":
            producer.sequences[place] = max(producer.sequences[place], batch["base_sequence"] + 1)
        return verdict(got, f"offset {got.base_offset}")

    async def add_group(self, who: str, epoch: int = 0) -> str:
        fields = (await self.started(who)).fields(epoch)
        return verdict(await self.ask("add_offsets_to_txn", min(self.version, 4), fields, group_id=self.group))

    async def send_offset(self, who: str, offset: int, epoch: int = 0) -> str:
        fields = (await self.started(who)).fields(epoch)
        return await self.commit_offsets("txn_offset_commit", self.version, [0], offset, **fields)

    async def commit_outside(self, offset: int) -> str:
        return await self.commit_offsets("offset_commit", 9, [0], offset, member_id="")

    async def end(self, who: str, commit: int, epoch: int = 0) -> str:
        fields = (await self.started(who)).fields(epoch) | {"committed": bool(commit)}
        got = await self.ask("end_txn", self.version, fields)
        if error_of(got) != "none":
            return verdict(got)
        # The same request again is answered only once the markers have been written.
        again = verdict(await self.ask("end_txn", self.version, fields))
        return f"{self.adopt(who, got) if self.version >= 5 else 'ok'}, again {again}"


def draw(random: Random, events: list[str], newest_version: int) -> Iterator[str]:
    version = min(newest_version, random.choice([0, 1, 2, 2]))
    is_short = not events and random.random() < 0.25
    yield f"version={version} short={is_short:d}"
    yield "init a"
    stages = ["wait"] if is_short else events
    for event in [*stages, "committed"]:
        for _ in range(random.randint(2, 18 // (1 + len(stages)))):
            who, partition, offset = (
                random.choices("abc", [12, 1, 2])[0],
                random.choice([0, 0, 1]),
                random.randrange(99),
            )
            epoch = random.choices(["", " epoch=-1", " epoch=1"], [16, 3, 1])[0]
            sequence = random.choices(["", " sequence=-1", " sequence=1"], [8, 1, 1])[0]
            adds = version < 2 and random.random() < 0.8
            choices = {
                f"add {who} partition={partition}{epoch};" * adds
                + f"send {who} partition={partition}{epoch}{sequence}": 10,
                f"add_group {who}{epoch};" * adds + f"send_offset {who} offset={offset}{epoch}": 3,
                f"end {who} commit={random.randint(0, 1)}{epoch}": 6,
                f"init {who}": 1,
                f"bump {who}{epoch}": 2,
                f"commit_outside offset={offset}": 1,
                f"committed stable={random.randint(0, 1)}": 2,
                f"fetch partition={partition} offset={random.randint(0, 2)} committed={random.randint(0, 1)}": 2,
            }
            yield from random.choices(list(choices), list(choices.values()))[0].split(";")
        yield event
    yield from ("fetch partition=0 committed=1", "fetch partition=0", "fetch partition=1")
