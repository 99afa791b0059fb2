"""A mistake: after a timeout it sends the record again. Idempotence covers only the library's own retries."""

import json
import sys

from confluent_kafka import Producer

address, topic = sys.argv[1:]
producer = Producer({"bootstrap.servers": address, "enable.idempotence": True, "linger.ms": 0})
for line in sys.stdin:
    for _ in range(3):
        producer.produce(topic, line.strip(), json.loads(line)["key"])
        if producer.flush(timeout=0.5) == 0:
            break
producer.flush()
