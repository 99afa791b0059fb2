"""Prints each record of a topic, and commits its offset afterwards."""

import asyncio
import signal
import sys

from aiokafka import AIOKafkaConsumer
from aiokafka.errors import KafkaError


async def main(address: str, topic: str, *words: str) -> None:
    stopping = asyncio.Event()
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, stopping.set)
    async with AIOKafkaConsumer(
        topic,
        bootstrap_servers=address,
        group_id="printers",
        auto_offset_reset="earliest",
        isolation_level="read_committed",
        enable_auto_commit=False,
        session_timeout_ms=10000,
        metadata_max_age_ms=5000,  # The topic may not exist yet.
        **dict(word.split("=", 1) for word in words),
    ) as consumer:
        while not stopping.is_set():
            batches = await consumer.getmany(timeout_ms=200)
            for batch in batches.values():
                for record in batch:
                    print(record.value.decode(), flush=True)
            if batches:
                try:
                    await consumer.commit({partition: batch[-1].offset + 1 for partition, batch in batches.items()})
                except KafkaError as error:
                    print(error, file=sys.stderr)


asyncio.run(main(*sys.argv[1:]))
