"""One partition: sequences and epochs of idempotent producers, reads, leader epochs and truncation."""

import asyncio
from collections.abc import Iterator
from datetime import timedelta
from random import Random

from session import STEADY_BROKER, Session, verdict


class Log(Session):
    partitions = 1

    async def configure(self, replicas: int, min_isr: int, unclean: int = 0) -> None:
        self.replicas = list(range(replicas))
        self.settings = {"min.insync.replicas": str(min_isr)}
        self.settings["unclean.leader.election.enable"] = "true" if unclean else "false"
        self.producers = {"plain": -1}

    async def after_event(self) -> str:
        state = await self.partition_state(0)
        if state.leader_id < 0:
            return "no leader"
        return f"leader {state.leader_id} in epoch {state.leader_epoch}, ISR {sorted(state.isr_nodes)}"

    async def produce(self, who: str, epoch: int = -1, sequence: int = -1, count: int = 1, acks: int = -1) -> str:
        if who not in self.producers:
            fields = {"transactional_id": None, "transaction_timeout": timedelta()}
            given = await self.persist(lambda: self.wire.ask(STEADY_BROKER, "init_producer_id", 4, **fields))
            self.producers[who] = given.producer_id
            self.producer_names[given.producer_id] = who
        batch = {"producer_id": self.producers[who], "producer_epoch": epoch, "base_sequence": sequence}
        got = await self.append(0, 11, batch | {"attributes": 0}, count, acks=acks)
        if acks == 1:
            await asyncio.sleep(4 * self.patience)
        return verdict(got, f"offset {got.base_offset}")

    async def list_offset(self, time: int, current_epoch: int = -1) -> str:
        """`time` is a record's number, or one of the protocol's negative numbers."""
        timestamp = time if time < 0 else 1000 * (self.first_second + time)
        wanted = {"partition_index": 0, "timestamp": timestamp, "current_leader_epoch": current_epoch}
        got = await self.ask_leader(
            0,
            "list_offsets",
            7,
            lambda response: response.topics[0].partitions[0],
            replica_id=-1,
            isolation_level=0,
            topics=[{"name": self.topic, "partitions": [wanted]}],
        )
        return verdict(got, f"offset {got.offset} in epoch {got.leader_epoch}")

    async def end_of(self, epoch: int, current_epoch: int = -1) -> str:
        wanted = {"partition": 0, "leader_epoch": epoch, "current_leader_epoch": current_epoch}
        got = await self.ask_leader(
            0,
            "offset_for_leader_epoch",
            4,
            lambda response: response.topics[0].partitions[0],
            replica_id=-1,
            topics=[{"topic": self.topic, "partitions": [wanted]}],
        )
        return verdict(got, f"epoch {got.leader_epoch} ends at {got.end_offset}")

    async def delete(self, before: int) -> str:
        got = await self.ask_leader(
            0,
            "delete_records",
            2,
            lambda response: response.topics[0].partitions[0],
            topics=[{"name": self.topic, "partitions": [{"partition_index": 0, "offset": before}]}],
            timeout=timedelta(seconds=30),
        )
        return verdict(got, f"start {got.low_watermark}")


class Writer:
    """Mostly sends what a correct producer would, so that the rest meets a log with some history."""

    def __init__(self, name: str) -> None:
        self.name, self.epoch, self.sequence = name, 0, 0
        self.sent: list[str] = []

    def step(self, random: Random) -> str:
        count = random.randint(1, 3)
        line = f"produce {self.name} epoch={{}} sequence={{}} count={count}".format
        match random.choices(["next", "again", "astray", "bump", "other epoch"], [10, 5, 2, 1, 2])[0]:
            case "again" if self.sent:
                return random.choice(self.sent[-7:])
            case "astray":
                return line(self.epoch, max(0, self.sequence + random.choice([-2, -1, 1, 2])))
            case "other epoch":
                return line(max(0, self.epoch + random.choice([-1, 1])), self.sequence)
            case "bump":
                self.epoch, self.sequence = self.epoch + 1, 0
        self.sent.append(line(self.epoch, self.sequence))
        self.sequence += count
        return self.sent[-1]


def draw(random: Random, events: list[str]) -> Iterator[str]:
    replicas = 2 if len(events) > 2 else random.choice([1, 1, 2, 3])
    unclean = len(events) > 2 and random.random() < 0.7
    yield f"replicas={replicas} min_isr={1 if unclean else random.randint(1, min(replicas, 2))} unclean={unclean:d}"
    writers = [Writer("a"), Writer("b")]
    records = 0
    for stage, event in enumerate([*events, "fetch"]):
        for _ in range(random.randint(0, 30 // (1 + len(events)))):
            offset, epoch = random.randint(0, records + 1), random.randint(0, stage + 1)
            fence = f" current_epoch={random.randint(0, stage + 1)}" if random.random() < 0.2 else ""
            reads = [
                f"fetch offset={offset}{fence}",
                f"fetch offset={offset} last_epoch={epoch}",
                f"list_offset time={random.choice([-3, -2, -1, offset])}{fence}",
                f"end_of epoch={epoch}{fence}",
                f"delete before={offset // 2}",
                "produce plain",
                "produce plain acks=1",
            ]
            if random.random() < 0.6:
                records += 1
                yield random.choices(writers, [4, 1])[0].step(random)
            else:
                # A real follower stops for good if it diverges from a leader whose log begins inside a batch.
                yield random.choices(reads, [3, 3, 3, 3, len(events) <= 2, 1, 1])[0]
        yield event
