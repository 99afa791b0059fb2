"""A mistake: it takes an empty queue for success, but a record that has failed leaves the queue too."""

import json
import sys

from confluent_kafka import Producer

address, topic = sys.argv[1:]
producer = Producer({"bootstrap.servers": address, "enable.idempotence": True, "message.timeout.ms": 500})
for line in sys.stdin:
    producer.produce(topic, line.strip(), json.loads(line)["key"])
    producer.poll(0)
producer.flush()
