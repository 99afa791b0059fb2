"""Prints each record of a topic, and commits its offset afterwards."""

import signal
import sys
from threading import Event

from kafka import KafkaConsumer
from kafka.errors import KafkaError

address, topic, *words = sys.argv[1:]
stopping = Event()
signal.signal(signal.SIGTERM, lambda *_: stopping.set())
consumer = KafkaConsumer(
    topic,
    bootstrap_servers=address,
    group_id="printers",
    auto_offset_reset="earliest",
    isolation_level="read_committed",
    enable_auto_commit=False,
    session_timeout_ms=10000,
    metadata_max_age_ms=5000,  # The topic may not exist yet.
    **dict(word.split("=", 1) for word in words),
)
while not stopping.is_set():
    batches = consumer.poll(timeout_ms=1000)
    for batch in batches.values():
        for record in batch:
            print(record.value.decode(), flush=True)
    if batches:
        try:
            consumer.commit()
        except KafkaError as error:
            print(error, file=sys.stderr)
consumer.close()
