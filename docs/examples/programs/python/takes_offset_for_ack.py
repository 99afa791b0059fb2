"""A mistake: the offset that ingest returns only says that the record is in the SDK's buffer."""

import json
import sys

from zerobus.sdk.shared import RecordType, StreamConfigurationOptions, TableProperties
from zerobus.sdk.sync import ZerobusSdk

address, table = sys.argv[1:]
options = StreamConfigurationOptions(record_type=RecordType.JSON)
stream = ZerobusSdk(address, address).create_stream("client-id", "client-secret", TableProperties(table), options)
for line in sys.stdin:
    stream.ingest_record_offset(line.strip())
    print("ok", json.loads(line)["id"])
stream.flush()
stream.close()
