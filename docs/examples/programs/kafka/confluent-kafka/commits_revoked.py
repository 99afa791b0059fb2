"""A mistake: it goes on committing its last offsets of partitions that now belong to another member."""

import signal
import sys
from threading import Event

from confluent_kafka import Consumer, KafkaException, TopicPartition

address, topic = sys.argv[1:]
consumer = Consumer(
    {
        "bootstrap.servers": address,
        "group.id": "printers",
        "auto.offset.reset": "earliest",
        "session.timeout.ms": 6000,
        "heartbeat.interval.ms": 1000,
        "enable.auto.commit": False,
    }
)
stopping = Event()
signal.signal(signal.SIGTERM, lambda *_: stopping.set())
processed: dict[int, int] = {}
consumer.subscribe([topic])
while not stopping.is_set():
    message = consumer.poll(0.2)
    if message is not None and not message.error():
        print((message.value() or b"").decode(), flush=True)
        processed[message.partition() or 0] = (message.offset() or 0) + 1
        offsets = [TopicPartition(topic, *position) for position in processed.items()]
        try:
            consumer.commit(offsets=offsets, asynchronous=False)
        except KafkaException as exception:
            print(exception, file=sys.stderr)
consumer.close()
