"""The same as Send.java, on librdkafka."""

import sys

from confluent_kafka import Producer

producer = Producer(dict(word.split("=", 1) for word in sys.argv[1:]))
for line in sys.stdin:
    topic, value = line.split()
    producer.produce(
        topic,
        value,
        on_delivery=lambda error, sent: print((sent.value() or b"").decode(), "failed" if error else "delivered"),
    )
producer.flush()
