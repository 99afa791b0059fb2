"""Copies one topic to another exactly once. After a fatal error it ends, and must be started again."""

import signal
import sys
import time
from collections.abc import Callable
from threading import Event

from confluent_kafka import Consumer, KafkaException, Message, Producer, TopicPartition

address, source, sink, *words = sys.argv[1:]
settings = {
    "bootstrap.servers": address,
    "group.id": "pipelines",
    "auto.offset.reset": "earliest",
    "isolation.level": "read_committed",
    "enable.auto.commit": "false",
} | dict(word.split("=", 1) for word in words)
if settings.get("group.protocol") != "consumer":  # There the broker sets it.
    settings.setdefault("session.timeout.ms", "10000")
name = settings.pop("transactional.id", "pipeline")
producer = Producer({"bootstrap.servers": address, "transactional.id": name, "transaction.timeout.ms": 10000})
consumer = Consumer(settings)
batch: list[Message] = []


def retry(action: Callable[[], object]) -> None:
    while True:
        try:
            action()
            return
        except KafkaException as exception:
            if not exception.args[0].retriable():
                raise
            print(exception, file=sys.stderr)
            time.sleep(0.1)


def copy_batch() -> None:
    """If the transaction must be aborted, the consumer goes back to the start of the batch."""
    if not batch:
        return
    starts = {message.partition() or 0: message.offset() or 0 for message in reversed(batch)}
    ends = {message.partition() or 0: (message.offset() or 0) + 1 for message in batch}
    offsets = [TopicPartition(source, *end) for end in ends.items()]
    producer.begin_transaction()
    try:
        for message in batch:
            producer.produce(sink, message.value(), message.key())
        retry(lambda: producer.send_offsets_to_transaction(offsets, consumer.consumer_group_metadata()))
        retry(producer.commit_transaction)
    except KafkaException as exception:
        if exception.args[0].fatal():
            raise
        print(exception, file=sys.stderr)
        retry(producer.abort_transaction)
        for start in starts.items():
            consumer.seek(TopicPartition(source, *start))
    batch.clear()


stopping = Event()
signal.signal(signal.SIGTERM, lambda *_: stopping.set())
retry(producer.init_transactions)
# A batch must not outlive the assignment under which it was read.
consumer.subscribe([source], on_revoke=lambda *_: copy_batch())
while not stopping.is_set():
    message = consumer.poll(0.1)
    if message is not None and (error := message.error()):
        if error.fatal():
            raise KafkaException(error)
        print(error, file=sys.stderr)
    elif message is not None:
        batch.append(message)
    if message is None or len(batch) >= 20:
        copy_batch()
consumer.close()
