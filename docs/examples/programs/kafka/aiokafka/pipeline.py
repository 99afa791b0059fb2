"""Copies one topic to another exactly once. After an error it ends, and must be started again.

Run only one: aiokafka does not tell the broker which member of the group commits, so the broker cannot fence it.
"""

import asyncio
import signal
import sys

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer

GROUP = "pipelines"


async def main(address: str, source: str, sink: str) -> None:
    stopping = asyncio.Event()
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, stopping.set)
    # The producer starts first, which settles the last transaction before the consumer asks for its offsets.
    async with (
        AIOKafkaProducer(
            bootstrap_servers=address, transactional_id="pipeline", transaction_timeout_ms=10000
        ) as producer,
        AIOKafkaConsumer(
            source,
            bootstrap_servers=address,
            group_id=GROUP,
            auto_offset_reset="earliest",
            isolation_level="read_committed",
            enable_auto_commit=False,
            session_timeout_ms=10000,
            metadata_max_age_ms=5000,  # When it seeks its first offset, it does not look for a new leader by itself.
        ) as consumer,
    ):
        while not stopping.is_set():
            batches = await consumer.getmany(timeout_ms=200)
            if not batches:
                continue
            async with producer.transaction():
                for batch in batches.values():
                    for record in batch:
                        await producer.send(sink, record.value, record.key)
                offsets = {partition: batch[-1].offset + 1 for partition, batch in batches.items()}
                await producer.send_offsets_to_transaction(offsets, GROUP)


asyncio.run(main(*sys.argv[1:]))
