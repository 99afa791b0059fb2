"""Sends each line of standard input to Kafka, and says `ok ID` or `failed ID` once it knows which."""

import json
import sys

from kafka import KafkaProducer

address, topic, *words = sys.argv[1:]
overrides = dict(word.split("=", 1) for word in words)
producer = KafkaProducer(bootstrap_servers=address, acks="all", enable_idempotence=True, **overrides)
for line in sys.stdin:
    record = json.loads(line)
    future = producer.send(topic, line.strip().encode(), record["key"].encode())
    future.add_callback(lambda record_id, _: sys.stdout.write(f"ok {record_id}\n"), record["id"])
    future.add_errback(lambda record_id, error: sys.stdout.write(f"failed {record_id} {error}\n"), record["id"])
producer.flush()
producer.close()
