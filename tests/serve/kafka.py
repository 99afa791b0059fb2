"""Kafka's protocol by hand, in its old versions, and a server to speak it to."""

import json
import os
import signal
import socket
import struct
import subprocess


class Cluster:
    def __init__(self, words):
        command = [os.environ["WEIR"], "serve", "kafka", "--json", "--faults", "none", *words]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        self.address = next(line for line in self.process.stderr if line.startswith("listening on ")).split()[-1]

    def connect(self):
        return Connection(self.address)

    def kcat(self, *words, stdin=""):
        command = ["kcat", "-b", self.address, *words]
        return subprocess.run(command, input=stdin, capture_output=True, text=True, timeout=60)

    def stop(self):
        self.process.send_signal(signal.SIGTERM)
        report, stderr = self.process.communicate(timeout=60)
        assert report, (self.process.returncode, stderr[-500:])
        return json.loads(report) | {"status": self.process.returncode, "stderr": stderr}


class Connection:
    def __init__(self, address):
        host, port = address.split(":")
        self.socket = socket.create_connection((host, int(port)), timeout=30)
        self.reader = self.socket.makefile("rb")

    def send(self, data):
        self.socket.sendall(data)
        return self

    def response(self):
        """Its correlation id and its body, or None if the connection has been closed."""
        try:
            head = self.reader.read(4)
        except ConnectionResetError:
            return None
        if not head:
            return None
        frame = self.reader.read(int.from_bytes(head))
        return int.from_bytes(frame[:4]), frame[4:]

    def ask(self, data):
        return self.send(data).response()[1]

    def close(self):
        self.reader.close()
        self.socket.close()


def i16(number):
    return struct.pack(">h", number)


def i32(number):
    return struct.pack(">i", number)


def i64(number):
    return struct.pack(">q", number)


def string(text):
    return i16(len(text)) + text.encode()


def sized(data):
    return i32(len(data)) + data


def request(key, version, body=b"", correlation=1):
    return sized(i16(key) + i16(version) + i32(correlation) + string("test") + body)


def crc32c(data):
    crc = 0xFFFFFFFF
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = (crc >> 1) ^ (0x82F63B78 if crc & 1 else 0)
    return crc ^ 0xFFFFFFFF


def batch(value=b"v", attributes=0, count=1, producer=-1, sequence=-1, magic=2):
    """Of one short record."""
    record = b"\0\0\0\1" + bytes([2 * len(value)]) + value + b"\0"
    checked = i16(attributes) + i32(count - 1) + i64(5) + i64(5) + i64(producer) + i16(min(producer, 0))
    checked += i32(sequence) + i32(count) + bytes([2 * len(record)]) + record
    return i64(0) + sized(i32(-1) + bytes([magic]) + struct.pack(">I", crc32c(checked)) + checked)


def one_partition(topic, index):
    return i32(1) + string(topic) + i32(1) + i32(index)


def produce(records, topic="weir", index=0, acks=-1, correlation=1):
    return request(0, 3, i16(-1) + i16(acks) + i32(30000) + one_partition(topic, index) + sized(records), correlation)


def produced(body, topic="weir"):
    """The error and the offset."""
    return struct.unpack_from(">hq", body, len(one_partition(topic, 0)))


def fetch(offset, wait=0, correlation=1):
    limits = i32(-1) + i32(wait) + i32(1) + i32(1 << 20) + b"\0"
    return request(1, 4, limits + one_partition("weir", 0) + i64(offset) + i32(1 << 20), correlation)


def fetched(body):
    """The error and the high watermark."""
    return struct.unpack_from(">hq", body, 4 + len(one_partition("weir", 0)))
