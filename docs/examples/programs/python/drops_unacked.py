"""A mistake: a failed stream is replaced by a new one, and the records that it still held are forgotten."""

import sys

from zerobus.sdk.shared import RecordType, StreamConfigurationOptions, TableProperties, ZerobusException
from zerobus.sdk.sync import ZerobusSdk, ZerobusStream

address, table = sys.argv[1:]
sdk = ZerobusSdk(address, address)


def new_stream() -> ZerobusStream:
    options = StreamConfigurationOptions(record_type=RecordType.JSON)
    return sdk.create_stream("client-id", "client-secret", TableProperties(table), options)


stream = new_stream()
for line in sys.stdin:
    try:
        stream.ingest_record_offset(line.strip())
    except ZerobusException as error:
        print(error, file=sys.stderr)
        stream = new_stream()
        stream.ingest_record_offset(line.strip())
stream.flush()
stream.close()
