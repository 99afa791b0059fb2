"""A mistake: it ends while records still wait in the producer's queue."""

import json
import sys

from confluent_kafka import Producer

address, topic = sys.argv[1:]
producer = Producer({"bootstrap.servers": address, "enable.idempotence": True, "linger.ms": 500})
for line in sys.stdin:
    producer.produce(topic, line.strip(), json.loads(line)["key"])
    producer.poll(0)
