"""Usage: totals.py ADDRESS LINES TOTALS. Checks a word count, as a consumer of `weir serve kafka`.

It counts the words itself, and prints the lines that it has read only when every total agrees with its own.
So `at-least-once` holds only if the totals end up exactly right.
"""

import re
import signal
import sys
from collections import Counter

from confluent_kafka import Consumer

address, lines, counts = sys.argv[1:]
consumer = Consumer(
    {
        "bootstrap.servers": address,
        "group.id": "totals",
        "auto.offset.reset": "earliest",
        "isolation.level": "read_committed",
        "enable.auto.commit": False,
        "session.timeout.ms": 10000,
        "topic.metadata.refresh.interval.ms": 5000,
    }
)
expected: Counter[str] = Counter()
totals: Counter[str] = Counter()
unprinted: list[str] = []


def start_again(*_: object) -> None:
    """Nothing is committed, so each assignment reads from the start."""
    for state in (expected, totals, unprinted):
        state.clear()


signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
consumer.subscribe([lines, counts], on_assign=start_again)
while True:
    message = consumer.poll(1)
    if message is None and expected == totals:
        for line in unprinted:
            print(line)
        unprinted.clear()
    elif message is not None and not message.error():
        value = (message.value() or b"").decode()
        if message.topic() == lines:
            expected.update(re.findall(r"\w+", value))
            unprinted.append(value)
        else:
            totals[(message.key() or b"").decode()] = int(value)
