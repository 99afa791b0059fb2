"""Sends each line of standard input to Kafka, and says `ok ID` or `failed ID` once it knows which."""

import json
import sys

from confluent_kafka import KafkaError, Message, Producer


def report(error: KafkaError | None, message: Message) -> None:
    record_id = json.loads(message.value() or b"")["id"]
    print(f"failed {record_id} {error}" if error else f"ok {record_id}")


address, topic, *words = sys.argv[1:]
settings = {"bootstrap.servers": address, "acks": "all", "enable.idempotence": "true"}
producer = Producer(settings | dict(word.split("=", 1) for word in words))
for line in sys.stdin:
    producer.produce(topic, line.strip(), json.loads(line)["key"], on_delivery=report)
    producer.poll(0)
producer.flush()
