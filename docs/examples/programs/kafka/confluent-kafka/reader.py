"""Prints a topic's committed records from its start. It joins no group, so no rebalance makes it print one twice."""

import signal
import sys
import time
from threading import Event

from confluent_kafka import OFFSET_BEGINNING, Consumer, KafkaException, TopicPartition

address, topic = sys.argv[1:]
consumer = Consumer({"bootstrap.servers": address, "group.id": "unused", "enable.auto.commit": "false"})
stopping = Event()
signal.signal(signal.SIGTERM, lambda *_: stopping.set())
while not stopping.is_set() and not consumer.assignment():
    try:
        partitions = consumer.list_topics(topic, timeout=1).topics[topic].partitions
        consumer.assign([TopicPartition(topic, partition, OFFSET_BEGINNING) for partition in partitions])
    except KafkaException as exception:
        print(exception, file=sys.stderr)
    time.sleep(0.5)  # The topic may not exist yet.
while not stopping.is_set():
    if (message := consumer.poll(0.5)) is not None and not message.error():
        print((message.value() or b"").decode())
