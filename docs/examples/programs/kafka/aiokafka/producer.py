"""Sends each line of standard input to Kafka, and says `ok ID` or `failed ID` once it knows which."""

import asyncio
import json
import sys
from functools import partial

from aiokafka import AIOKafkaProducer


def report(record_id: str, delivery: asyncio.Future[object]) -> None:
    error = delivery.exception()
    print(f"failed {record_id} {error}" if error else f"ok {record_id}")


async def main(address: str, topic: str, *words: str) -> None:
    overrides = dict(word.split("=", 1) for word in words)
    async with AIOKafkaProducer(bootstrap_servers=address, enable_idempotence=True, **overrides) as producer:
        while line := await asyncio.to_thread(sys.stdin.readline):
            record = json.loads(line)
            delivery = await producer.send(topic, line.strip().encode(), record["key"].encode())
            delivery.add_done_callback(partial(report, record["id"]))
        await producer.flush()


asyncio.run(main(*sys.argv[1:]))
