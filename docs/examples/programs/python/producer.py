"""Sends each line of standard input to Zerobus as a JSON record, and says `ok ID` once the record is durable."""

import json
import sys
from collections.abc import Callable
from contextlib import suppress

from zerobus.sdk.shared import RecordType, StreamConfigurationOptions, TableProperties, ZerobusException
from zerobus.sdk.sync import ZerobusSdk, ZerobusStream

FLUSH_EVERY = 20


class Producer:
    def __init__(self, address: str, table: str) -> None:
        self.sdk = ZerobusSdk(address, address)
        options = StreamConfigurationOptions(record_type=RecordType.JSON)
        self.stream = self.sdk.create_stream("client-id", "client-secret", TableProperties(table), options)
        self.unconfirmed: list[str] = []

    def retry(self, action: Callable[[ZerobusStream], object]) -> None:
        """If the stream has failed, a new one takes over its unacknowledged records."""
        while True:
            try:
                action(self.stream)
                return
            except ZerobusException as error:
                print(error, file=sys.stderr)
                with suppress(ZerobusException):
                    self.stream.close()
                self.stream = self.sdk.recreate_stream(self.stream)

    def send(self, record: str) -> None:
        self.retry(lambda stream: stream.ingest_record_offset(record))
        self.unconfirmed.append(json.loads(record)["id"])
        if len(self.unconfirmed) == FLUSH_EVERY:
            self.confirm()

    def confirm(self) -> None:
        self.retry(lambda stream: stream.flush())
        for record_id in self.unconfirmed:
            print("ok", record_id)
        self.unconfirmed.clear()


if __name__ == "__main__":
    producer = Producer(address=sys.argv[1], table=sys.argv[2])
    for line in sys.stdin:
        producer.send(line.strip())
    producer.confirm()
    producer.stream.close()
