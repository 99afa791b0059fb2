"""What the real brokers answer."""

import asyncio
from datetime import timedelta

from brokers import Brokers
from rounds import SETTINGS, Round
from sequences import Answers, Sequence
from session import GROUP, STEADY_BROKER, TRANSACTION, Session
from wire import Wire

# These make Kafka do at once what it would do at a later moment of its own.
REAL_SETTINGS = SETTINGS | {
    "transaction.abort.timed.out.transaction.cleanup.interval.ms": 500,
    "log.flush.start.offset.checkpoint.interval.ms": 500,
    "group.consumer.max.session.timeout.ms": 900000,
    "group.consumer.assignment.interval.ms": 0,
    "group.consumer.assignor.offload.enable": "false",
}


async def play_round(brokers: Brokers, sequences: list[Sequence], care: int) -> Answers:
    wire = Wire(brokers.addresses)
    one = Round(wire, brokers.bring_about, care)
    await one.settle(set())
    for kind in (GROUP, TRANSACTION):
        await Session(wire, "", 0).coordinator(kind, "first")
    # Broker 0 gets back the coordinators that the last round took from it.
    await wire.ask(
        STEADY_BROKER, "elect_leaders", 2, election_type=0, topic_partitions=None, timeout=timedelta(minutes=1)
    )
    return await one.play(sequences)


def play(brokers: Brokers, sequences: list[Sequence], care: int = 1) -> Answers:
    return asyncio.run(play_round(brokers, sequences, care))
