"""A mistake: it commits a batch before it has processed it."""

import signal
import sys
import time
from threading import Event

from confluent_kafka import Consumer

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
consumer.subscribe([topic])
while not stopping.is_set():
    batch = [message for message in consumer.consume(100, 0.2) if not message.error()]
    if batch:
        consumer.commit()
    for message in batch:
        time.sleep(0.02)  # Processing
        print((message.value() or b"").decode(), flush=True)
consumer.close()
