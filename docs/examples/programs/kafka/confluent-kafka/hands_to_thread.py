"""A mistake: automatic commits cover all that `poll` has returned, also what another thread has yet to process."""

import signal
import sys
import time
from queue import Queue
from threading import Event, Thread

from confluent_kafka import Consumer, Message

address, topic = sys.argv[1:]
consumer = Consumer(
    {
        "bootstrap.servers": address,
        "group.id": "printers",
        "auto.offset.reset": "earliest",
        "session.timeout.ms": 6000,
        "heartbeat.interval.ms": 1000,
        "auto.commit.interval.ms": 200,
    }
)
queue: Queue[Message] = Queue()


def work() -> None:
    while True:
        message = queue.get()
        time.sleep(0.02)  # Processing
        print((message.value() or b"").decode(), flush=True)
        queue.task_done()


stopping = Event()
signal.signal(signal.SIGTERM, lambda *_: stopping.set())
Thread(target=work, daemon=True).start()
consumer.subscribe([topic])
while not stopping.is_set():
    message = consumer.poll(0.2)
    if message is not None and not message.error():
        queue.put(message)
queue.join()
consumer.close()
