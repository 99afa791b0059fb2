"""Prints each record of a topic, and commits its offset afterwards."""

import signal
import sys
from threading import Event

from confluent_kafka import Consumer, KafkaException

address, topic, *words = sys.argv[1:]
settings = {
    "bootstrap.servers": address,
    "group.id": "printers",
    "auto.offset.reset": "earliest",
    "isolation.level": "read_committed",
    "enable.auto.commit": "false",
    "topic.metadata.refresh.interval.ms": "5000",  # The topic may not exist yet.
} | dict(word.split("=", 1) for word in words)
if settings.get("group.protocol") != "consumer":  # There the broker sets it.
    settings.setdefault("session.timeout.ms", "10000")

stopping = Event()
signal.signal(signal.SIGTERM, lambda *_: stopping.set())
consumer = Consumer(settings)
consumer.subscribe([topic])
while not stopping.is_set():
    message = consumer.poll(0.2)
    if message is None:
        continue
    if error := message.error():
        if error.fatal():
            raise KafkaException(error)
        print(error, file=sys.stderr)
        continue
    print((message.value() or b"").decode(), flush=True)
    try:
        # It waits, since the library's retry of an asynchronous commit can land after a later one.
        consumer.commit(message=message, asynchronous=False)
    except KafkaException as exception:
        print(exception, file=sys.stderr)
consumer.close()
