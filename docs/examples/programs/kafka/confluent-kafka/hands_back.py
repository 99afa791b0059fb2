"""Mends `hands_to_thread.py`: automatic commits cover only the records that the other thread has handed back."""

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
        "enable.auto.offset.store": False,
    }
)
queue: Queue[Message] = Queue()
done: Queue[Message] = Queue()  # Only the polling thread may use the consumer.


def work() -> None:
    while True:
        message = queue.get()
        time.sleep(0.02)  # Processing
        print((message.value() or b"").decode(), flush=True)
        done.put(message)
        queue.task_done()


def store_done() -> None:
    while not done.empty():
        consumer.store_offsets(done.get())


def finish(*_: object) -> None:
    queue.join()
    store_done()


stopping = Event()
signal.signal(signal.SIGTERM, lambda *_: stopping.set())
Thread(target=work, daemon=True).start()
consumer.subscribe([topic], on_revoke=finish)
while not stopping.is_set():
    message = consumer.poll(0.2)
    if message is not None and not message.error():
        queue.put(message)
    store_done()
finish()
consumer.close()
