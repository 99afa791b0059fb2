"""A Zerobus client that shares no code with Weir, and sends whatever it is told to."""

import socket
import ssl
import struct
from collections import defaultdict, deque

import h2.config
import h2.connection
import h2.events

PROTO, JSON, AVRO = 1, 2, 4


def varint(number):
    number &= 2**64 - 1
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number, value):
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    value = value.encode() if isinstance(value, str) else value
    return varint(number << 3 | 2) + varint(len(value)) + value


def framed(message):
    return struct.pack(">BI", 0, len(message)) + message


def stream_of(record_type=JSON, table="a.b.c", more=b""):
    return field(1, table) + field(4, record_type) + more


def create(**stream):
    return field(1, stream_of(**stream))


def record(offset, text="{}", kind=3, envelope=2):
    return field(envelope, field(1, offset) + field(kind, text))


def batch(offset, texts, kind=3):
    return field(3, field(1, offset) + field(kind, b"".join(field(1, text) for text in texts)))


def ack(offset, envelope=2):
    return field(envelope, field(1, offset))


class Connection:
    def __init__(self, address, certificate=None):
        host, port = address.removeprefix("http://").split(":")
        self.socket = socket.create_connection((host, int(port)), timeout=20)
        if certificate:
            context = ssl.create_default_context(cafile=certificate)
            context.set_alpn_protocols(["h2"])
            self.socket = context.wrap_socket(self.socket, server_hostname="localhost")
        self.http = h2.connection.H2Connection(h2.config.H2Configuration(header_encoding="utf-8"))
        self.http.initiate_connection()
        self.events = defaultdict(deque)

    def flush(self):
        self.socket.sendall(self.http.data_to_send())

    def receive(self):
        self.flush()
        data = self.socket.recv(65536)
        if not data:
            raise ConnectionResetError
        for event in self.http.receive_data(data):
            self.events[getattr(event, "stream_id", 0)].append(event)

    def call(self, method="EphemeralStream", token="a-bearer-token"):
        stream = self.http.get_next_available_stream_id()
        headers = {":method": "POST", ":scheme": "http", ":authority": "weir"}
        headers |= {":path": f"/databricks.zerobus.Zerobus/{method}", "content-type": "application/grpc"}
        self.http.send_headers(stream, list((headers | {"authorization": f"Bearer {token}"}).items()))
        return Call(self, stream)

    def opened(self, **stream):
        call = self.call().send(create(**stream))
        assert call.next()[:1] == b"\x0a"
        return call


class Call:
    def __init__(self, connection, stream):
        self.connection, self.stream, self.received = connection, stream, b""

    def send(self, *messages):
        return self.send_bytes(b"".join(map(framed, messages)))

    def send_bytes(self, data):
        http, data = self.connection.http, memoryview(data)
        while data:
            while not (room := min(http.local_flow_control_window(self.stream), http.max_outbound_frame_size)):
                self.connection.receive()
            http.send_data(self.stream, bytes(data[:room]))
            data = data[room:]
        self.connection.flush()
        return self

    def half_close(self):
        self.connection.http.end_stream(self.stream)
        return self

    def next(self):
        """A message as bytes, or the status as a number."""
        while len(self.received) < 5 or len(self.received) < 5 + (size := struct.unpack(">xI", self.received[:5])[0]):
            while not self.connection.events[self.stream]:
                self.connection.receive()
            event = self.connection.events[self.stream].popleft()
            if isinstance(event, h2.events.DataReceived):
                self.received += event.data
                self.connection.http.acknowledge_received_data(event.flow_controlled_length, self.stream)
            elif isinstance(event, h2.events.TrailersReceived):
                return int(dict(event.headers)["grpc-status"])
            elif isinstance(event, h2.events.StreamReset):
                raise ConnectionResetError
        message, self.received = self.received[5 : 5 + size], self.received[5 + size :]
        return message

    def until(self, wanted):
        while (got := self.next()) != wanted:
            assert isinstance(got, bytes), f"the call ended with status {got}"

    def status(self):
        while isinstance(got := self.next(), bytes):
            pass
        return got
