"""Copies one topic to another exactly once. After a fatal error it ends, and must be started again."""

import signal
import sys
from threading import Event

from kafka import KafkaConsumer, KafkaProducer, OffsetAndMetadata
from kafka.errors import KafkaError

address, source, sink, *words = sys.argv[1:]
overrides = dict(word.split("=", 1) for word in words)
name = overrides.pop("transactional_id", "pipeline")
stopping = Event()
signal.signal(signal.SIGTERM, lambda *_: stopping.set())
producer = KafkaProducer(bootstrap_servers=address, transactional_id=name, transaction_timeout_ms=10000)
producer.init_transactions()
consumer = KafkaConsumer(
    source,
    bootstrap_servers=address,
    group_id="pipelines",
    auto_offset_reset="earliest",
    isolation_level="read_committed",
    enable_auto_commit=False,
    session_timeout_ms=10000,
    **overrides,
)
while not stopping.is_set():
    batches = consumer.poll(timeout_ms=1000)
    if not batches:
        continue
    # Taken at once, since the group can change in the background.
    membership = consumer.group_metadata()
    offsets = {partition: OffsetAndMetadata(batch[-1].offset + 1, "", -1) for partition, batch in batches.items()}
    producer.begin_transaction()
    try:
        for batch in batches.values():
            for record in batch:
                producer.send(sink, record.value, record.key)
        producer.send_offsets_to_transaction(offsets, membership)
        producer.commit_transaction()
    except KafkaError as error:
        print(error, file=sys.stderr)
        producer.abort_transaction()  # Raises if the error was fatal.
        for partition, batch in batches.items():
            consumer.seek(partition, batch[0].offset)
consumer.close()
producer.close()
