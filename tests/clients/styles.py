"""Correct programs on the Python SDK, each of which uses it in another way. Usage: styles.py STYLE [NUMBERS...]"""

import json
import os
import sys
import time
from contextlib import suppress
from pathlib import Path

from zerobus.sdk.shared import RecordType, StreamConfigurationOptions, TableProperties, ZerobusException
from zerobus.sdk.sync import ZerobusSdk

ADDRESS, TABLE = os.environ["WEIR_ADDRESS"], os.environ["WEIR_TOPIC"]


def open_stream(sdk, table=None, record_type=RecordType.JSON, **options):
    options = StreamConfigurationOptions(record_type=record_type, **options)
    return sdk.create_stream("client-id", "client-secret", table or TableProperties(TABLE), options)


def send_all(stream, encode):
    for line in sys.stdin:
        stream.ingest_record_offset(encode(json.loads(line)))
    stream.flush()
    stream.close()


def protobuf():
    from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

    file = descriptor_pb2.FileDescriptorProto(name="row.proto", package="shop")
    row = file.message_type.add(name="Row")
    row.field.add(name="id", number=1, type=9, label=1)
    row.field.add(name="count", number=6, type=3, label=1)  # Its tag is the digit 0, right after the token.
    row.field.add(name="detail", number=7, type=11, label=1, type_name=".shop.Row.Detail")
    row.nested_type.add(name="Detail").field.add(name="key", number=1, type=9, label=1)
    descriptor = descriptor_pool.DescriptorPool().Add(file).message_types_by_name["Row"]
    message = message_factory.GetMessageClass(descriptor)
    stream = open_stream(ZerobusSdk(ADDRESS, ADDRESS), TableProperties(TABLE, descriptor), RecordType.PROTO)
    send_all(stream, lambda record: message(id=record["id"], count=-5, detail={"key": record["key"]}))


def avro():
    fields = [{"name": "id", "type": "string"}, {"name": "key", "type": ["null", "string"]}]
    table = TableProperties(TABLE, avro_schema=json.dumps({"type": "record", "name": "Row", "fields": fields}))
    send_all(open_stream(ZerobusSdk(ADDRESS, ADDRESS), table, RecordType.AVRO), lambda record: record)


def batches_on_one_connection():
    sdk = ZerobusSdk(ADDRESS, ADDRESS, connection_per_stream=False)
    streams = [open_stream(sdk) for _ in range(3)]
    batches = [[] for _ in streams]
    for number, line in enumerate(sys.stdin):
        batch = batches[number % 3]
        batch.append(line.strip())
        if len(batch) == 4:
            streams[number % 3].ingest_records_offset(batch)
            batch.clear()
    for stream, batch in zip(streams, batches, strict=True):
        stream.ingest_records_offset(batch)
        stream.flush()
        stream.close()


def nowait():
    stream = open_stream(ZerobusSdk(ADDRESS, ADDRESS))
    for line in sys.stdin.readlines():
        stream.ingest_record_nowait(line.strip())
    stream.flush()
    stream.close()


def impatient():
    """It gives a stream up when a flush takes long, and reports as failed what the stream hands back."""
    sdk = ZerobusSdk(ADDRESS, ADDRESS)
    stream = open_stream(sdk, flush_timeout_ms=400)
    while lines := [line.strip() for _, line in zip(range(10), sys.stdin, strict=False)]:
        for line in lines:
            stream.ingest_record_offset(line)
        try:
            stream.flush()
        except ZerobusException:
            with suppress(ZerobusException):
                stream.close()
            for record in stream.get_unacked_records():
                os.write(1, f"failed {json.loads(record)['id']}\n".encode())
            stream = open_stream(sdk, flush_timeout_ms=400)
    stream.close()


def status_of(process):
    return Path(f"/proc/{process}/stat").read_text().rsplit(")", 1)[1].split()


def flood(count, size):
    """Prints records a second: as the SDK took them, as they were acknowledged, and by Weir's own processor time."""
    weir = status_of(os.getppid())[1]
    stream = open_stream(ZerobusSdk(ADDRESS, ADDRESS))
    padding = "x" * max(0, int(size) - 30)
    records = [f'{{"number":{number:9},"text":"{padding}"}}' for number in range(int(count))]
    began = time.monotonic()
    for record in records:
        stream.ingest_record_offset(record)
    taken = time.monotonic() - began
    stream.flush()
    acknowledged = time.monotonic() - began
    busy = sum(map(int, status_of(weir)[11:13])) / os.sysconf("SC_CLK_TCK")
    print("rates", *(round(len(records) / seconds) for seconds in (taken, acknowledged, busy)))
    stream.close()


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
