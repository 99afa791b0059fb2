"""Plays many sequences at once against one cluster. They all have the same events, and meet at each."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from datetime import timedelta
from typing import Any
from uuid import uuid4

from sequences import SESSIONS, Answers, Sequence, is_event
from session import SHORT_TIMEOUT, STEADY_BROKER, NoLeader, Session, error_of
from wire import Wire

# Both clusters have these.
SETTINGS = {
    "min.insync.replicas": 2,
    "auto.leader.rebalance.enable": "false",
    "auto.create.topics.enable": "false",
    "broker.session.timeout.ms": 6000,
    "broker.heartbeat.interval.ms": 500,
    "replica.lag.time.max.ms": 30000,
    "replica.fetch.backoff.ms": 100,
    "replica.high.watermark.checkpoint.interval.ms": 500,
    "group.initial.rebalance.delay.ms": 0,
    "group.consumer.session.timeout.ms": 900000,
    "offsets.topic.num.partitions": 3,
    "transaction.state.log.num.partitions": 3,
}
# One timeout can start the next: a session, a rebalance, and the wait for its SyncGroup.
WAIT = 3.4 * SHORT_TIMEOUT.total_seconds()
SECONDS_TO_SETTLE = 60


def arguments_of(line: str) -> tuple[str, list[str], dict[str, int]]:
    verb, *words = line.split()
    pairs = [word.split("=") for word in words if "=" in word]
    return verb, [word for word in words if "=" not in word], {name: int(value) for name, value in pairs}


class Round:
    def __init__(self, wire: Wire, bring_about: Callable[[str], Awaitable[None]], care: int) -> None:
        """With more `care`, fewer sequences go at once, and each waits longer for an answer that may not come."""
        self.wire, self.bring_about = wire, bring_about
        self.patience = 0.15 * care
        self.turns = asyncio.Semaphore(32 // care)
        self.name = uuid4().hex[:8]
        self.live = {0, 1, 2}

    async def settle(self, topics: set[str]) -> None:
        """Until every live broker knows the others, the topics, and that all live replicas are in sync."""

        async def unsettled(broker: int) -> object:
            known = await self.wire.ask(broker, "metadata", 12, topics=None, include_topic_authorized_operations=False)
            led = [(topic.name, one) for topic in known.topics for one in topic.partitions if one.leader_id >= 0]
            return (
                {one.node_id for one in known.brokers} ^ self.live
                or topics - {topic.name for topic in known.topics}
                or [(name, one) for name, one in led if self.live & set(one.replica_nodes) != set(one.isr_nodes)]
            )

        deadline = time.monotonic() + SECONDS_TO_SETTLE
        for broker in sorted(self.live, reverse=True):
            while what := await unsettled(broker):
                if time.monotonic() > deadline:
                    raise RuntimeError(f"broker {broker} has not settled: {what}")
                await asyncio.sleep(0.5)

    async def create_topics(self, sessions: list[Session]) -> set[str]:
        def topic(name: str, partitions: int, replicas: list[int], settings: dict[str, str]) -> dict[str, Any]:
            return {
                "name": name,
                "num_partitions": -1,
                "replication_factor": -1,
                "assignments": [{"partition_index": index, "broker_ids": replicas} for index in range(partitions)],
                "configs": [{"name": key, "value": value} for key, value in settings.items()],
            }

        for session in sessions:
            session.topic = session.topic if session.partitions else self.name
        own = [topic(one.topic, one.partitions, one.replicas, one.settings) for one in sessions if one.partitions]
        names: set[str] = set()
        # A broker names topics before it has opened them. Once it names the last, it has done with the others.
        for topics in ([*own, topic(self.name, 2, [0, 1, 2], {})], [topic(f"{self.name}-last", 1, [0, 1, 2], {})]):
            made = await self.wire.ask(STEADY_BROKER, "create_topics", 7, topics=topics)
            if errors := {error_of(one) for one in made.topics} - {"none"}:
                raise RuntimeError(f"the topics were not created: {errors}")
            names |= {one["name"] for one in topics}
            await self.settle(names)
        return names

    async def take(self, session: Session, step: str) -> str:
        verb, words, numbers = arguments_of(step)
        try:
            if verb == "wait":
                self.turns.release()
                await asyncio.sleep(WAIT)
                await self.turns.acquire()
                return await session.after_step("") or "ok"
            answer = session.after_event() if is_event(step) else getattr(session, verb)(*words, **numbers)
            return await session.after_step(await answer) or "ok"
        except NoLeader:
            return "no leader"

    async def play_stage(self, session: Session, sequence: Sequence, stage: int, answers: list[str]) -> None:
        async with self.turns:
            if stage == 0:
                await session.begin()
            for step in sequence.stages[stage]:
                answers.append(await self.take(session, step))
            session.before_event()

    async def play(self, sequences: list[Sequence]) -> Answers:
        sequences = sorted(sequences, key=lambda one: "wait" not in one.steps)
        sessions: list[Session] = []
        for number, sequence in enumerate(sequences):
            family, _, options = arguments_of(sequence.head)
            session: Any = SESSIONS[family](self.wire, f"{self.name}-{number}", self.patience)
            await session.configure(**options)
            sessions.append(session)
        topics = await self.create_topics(sessions)
        answers: Answers = {sequence: [] for sequence in sequences}
        for stage, event in enumerate([*sequences[0].events, None]):
            await asyncio.gather(
                *(self.play_stage(*pair, stage, answers[pair[1]]) for pair in zip(sessions, sequences, strict=True))
            )
            if event:
                await asyncio.sleep(1.5)  # Followers learn the high watermark, and brokers write their checkpoints.
                self.wire.close()
                await self.bring_about(event)
                self.live ^= {int(event[-1])}
                await self.settle(topics)
                await asyncio.sleep(1.5)
        await self.wire.ask(STEADY_BROKER, "delete_topics", 5, topic_names=list(topics), timeout=timedelta(minutes=1))
        self.wire.close()
        return answers
