"""The service as a client's socket meets it."""

import base64
import contextlib
import http.client
import json
import signal
import socket
import struct
import time

import pytest
from wire import AVRO, PROTO, ack, batch, create, field, framed, record, stream_of


def test_the_smallest_exchange(serve):
    server = serve()
    call = server.connect().call().send_bytes(bytes.fromhex("00 0000000b 0a 09 0a 05 612e622e63 20 02"))
    assert call.next() == field(1, field(1, "standard-0"))
    assert call.send_bytes(bytes.fromhex("00 00000008 12 06 08 00 1a 02 7b7d")).next() == bytes.fromhex("12 02 08 00")
    assert call.half_close().next() == 0
    assert server.stop(signal.SIGINT)["status"] == 0
    assert server.rows() == [{}]


def test_a_half_close_still_gets_its_acks(serve):
    call = serve().connect().opened().send(record(0), batch(1, ["{}", "{}"]), batch(2, [])).half_close()
    call.until(ack(2))
    assert call.next() == 0


def test_rows_are_written_once_they_are_queryable(serve):
    server = serve("--set", "server.materialise_delay_ms=1500")
    server.connect().opened().send(record(0, '{"a":\r\n1}'), batch(1, ['{"b":"é"}', '{"c":[]}'])).until(ack(1))
    assert server.rows() == []
    deadline = time.monotonic() + 20
    while not server.rows() and time.monotonic() < deadline:
        time.sleep(0.05)
    assert server.rows() == [{"a": 1}, {"b": "é"}, {"c": []}]


BAD_INPUTS = {
    "a cut frame": (True, framed(record(0))[:-1], 13),
    "a record before the create request": (False, framed(record(0)), 9),
    "a second create request": (True, framed(create()), 9),
    "a gap in offsets": (True, framed(record(0)) + framed(record(2)), 9),
    "an offset again": (True, framed(record(0)) + framed(record(0, '{"other":1}')), 9),
    "a huge offset": (True, framed(record(2**62)), 9),
    "a negative offset": (True, framed(record(-1)), 3),
    "an oversized message": (True, struct.pack(">BI", 0, 10 * 2**20 + 1), 11),
    "a compressed message": (True, b"\x01" + framed(record(0))[1:], 12),
    "no protobuf": (True, framed(b"\xff\xff"), 13),
    "an empty request": (True, framed(b""), 3),
    "no JSON": (True, framed(record(0, "{")), 3),
    "no JSON object": (True, framed(record(0, "[]")), 3),
    "no UTF-8": (True, framed(record(0, b'{"a":"\xff"}')), 3),
    "deep JSON": (True, framed(record(0, '{"a":' * 9999 + "1" + "}" * 9999)), 3),
    "one bad record in a batch": (True, framed(batch(0, ['{"kept":false}', "{"])), 3),
    "another record type": (True, framed(record(0, kind=2)), 3),
    "a table of two parts": (False, framed(create(table="a.b")), 3),
    "no record type": (False, framed(create(record_type=0)), 3),
    "no descriptor": (False, framed(create(record_type=PROTO)), 3),
    "no Avro schema": (False, framed(create(record_type=AVRO)), 3),
}


def test_bad_input_gets_its_status_and_other_streams_go_on(serve):
    server = serve()
    connection = server.connect()
    bystander = connection.opened()
    for offset, (name, (is_opened, data, status)) in enumerate(BAD_INPUTS.items()):
        call = (connection.opened() if is_opened else connection.call()).send_bytes(data)
        assert (call.half_close() if name == "a cut frame" else call).status() == status, name
        assert bystander.send(record(offset, json.dumps({"after": name}))).next() == ack(offset)
    assert connection.call("DoPut").status() == 12
    for garbage in (b"\x00" * 99, b"\x16garbage" * 9, b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + b"\xff" * 99):
        with socket.create_connection(server.address.split(":"), timeout=20) as stranger:
            stranger.sendall(garbage)
            with contextlib.suppress(ConnectionResetError):
                while stranger.recv(999):
                    pass
    assert bystander.half_close().next() == 0
    assert server.stop()["status"] == 0
    assert [row["after"] for row in server.rows() if row] == list(BAD_INPUTS)


def test_a_message_of_the_greatest_size_is_taken(serve):
    message = record(0, '{"a":"' + "x" * (10 * 2**20 - 20) + '"}')
    assert len(message) == 10 * 2**20
    assert serve().connect().opened().send(message).next() == ack(0)


def test_protobuf_and_avro_become_rows(serve):
    server = serve()
    column = field(2, field(1, "name") + field(3, 1) + field(4, 1) + field(5, 9))
    proto = server.connect().opened(record_type=PROTO, more=field(3, field(1, "Row") + column))
    proto.send(record(0, field(1, "one"), kind=2), batch(1, [field(1, "two")], kind=2)).until(ack(1))
    schema = json.dumps({"type": "record", "name": "Row", "fields": [{"name": "n", "type": "long"}]})
    avro = server.connect().opened(record_type=AVRO, more=field(5, schema))
    avro.send(record(0, b"\x02", kind=4), batch(1, [b"\x03"], kind=4)).until(ack(1))
    server.stop()
    assert server.rows() == [{"name": "one"}, {"name": "two"}, {"n": 1}, {"n": -2}]


def test_a_persistent_stream_is_resumed_and_retired(serve):
    server = serve("--property", "stored-once", "--property", "cumulative-ack")
    connection = server.connect()
    first = connection.call("PersistentStream").send(field(1, create()))
    name = first.next()[4:]
    resume = field(2, field(1, name))
    fenced, first = first, connection.call("PersistentStream").send(resume)
    assert (first.next(), fenced.next()) == (field(2, b""), 14)
    first.send(record(0, '{"n":0}', envelope=3), record(1, '{"n":1}', envelope=3)).until(ack(1, envelope=3))
    second = server.connect().call("PersistentStream").send(resume)
    assert second.next() == field(2, field(1, 1))
    assert second.send(record(2, '{"n":2}', envelope=3)).next() == ack(2, envelope=3)
    for _ in range(2):
        retire = connection.call("RetireStream").send(stream_of()[:7] + field(2, name))
        assert (retire.next(), retire.next()) == (b"", 0)
    assert connection.call("PersistentStream").send(resume).status() == 5
    assert server.stop()["status"] == 0
    assert server.rows() == [{"n": 0}, {"n": 1}, {"n": 2}]


def test_a_resume_waits_for_what_the_old_call_had_sent(serve):
    server = serve("--set=server.sync_ms=400")
    old = server.connect().call("PersistentStream").send(field(1, create()))
    name = old.next()[4:]
    old.send(record(0, '{"life":1}', envelope=3))
    time.sleep(0.1)
    new = server.connect().call("PersistentStream").send(field(2, field(1, name)))
    assert new.next() == field(2, field(1, 0))
    new.send(record(1, '{"life":2}', envelope=3)).until(ack(1, envelope=3))
    assert server.stop()["status"] == 0
    assert server.rows() == [{"life": 1}, {"life": 2}]


def test_a_stream_gets_the_close_signal_and_is_then_ended(serve):
    call = serve("--set=server.rotation_interval_ms=50", "--set=server.close_signal_ms=250").connect().opened()
    assert call.next() == field(3, field(1, field(1, 0) + field(2, 250_000_000)))
    assert call.next() == 0


def test_two_streams_of_one_process_do_not_fence_each_other(serve):
    connection = serve().connect()
    calls = [connection.opened(), connection.opened()]
    assert [call.send(record(0)).next() for call in calls] == [ack(0), ack(0)]


def test_tls_is_on_the_same_port(serve):
    assert serve().connect(tls=True).opened().send(record(0)).next() == ack(0)


def test_the_token_endpoint(serve):
    server = serve()

    def post(path, form, **headers):
        connection = http.client.HTTPConnection(server.address, timeout=20)
        connection.request("POST", path, form, headers)
        response = connection.getresponse()
        return response.status, json.load(response)

    basic = "Basic " + base64.b64encode(b"id:secret").decode()
    status, token = post("/oidc/v1/token", "grant_type=client_credentials&scope=all-apis", Authorization=basic)
    assert (status, token["expires_in"]) == (200, 3600) and token["access_token"]
    assert post("/oidc/v1/token", "grant_type=client_credentials")[0] == 401
    assert post("/oidc/v1/token", "grant_type=password", Authorization=basic)[0] == 400
    assert post("/elsewhere", "")[0] == 404


@pytest.mark.parametrize(
    ("words", "tables", "label"),
    [
        ([], ("a.b.c", "a.b.c"), None),
        (["--id-field", "order.id"], ("a.b.c", "a.b.c"), "the one whose order.id is 7"),
        (["--id-field", "order.id"], ("a.b.c", "a.b.d"), None),
    ],
)
def test_a_repeat_is_known_by_its_id_field(serve, story, words, tables, label):
    server = serve("--property", "stored-once", *words)
    for attempt, table in enumerate(tables):
        row = json.dumps({"order": {"id": 7}, "attempt": attempt})
        server.connect().opened(table=table).send(record(0, row)).until(ack(0))
    report = server.stop()
    assert report["status"] == (1 if label else 0)
    assert not label or label in story(report["failures"][0]["file"])


def test_without_an_id_field_equal_bytes_are_one_record(serve, story):
    server = serve("--property", "stored-once")
    server.connect().opened().send(*(record(offset, '{"same":1}') for offset in range(800))).until(ack(799))
    told = story(server.stop()["failures"][0]["file"])
    assert 'The record is {"same":1}' in told and told.count("\n") < 300


def test_a_record_without_its_id_field_is_no_pass(serve):
    server = serve("--id-field", "id")
    server.connect().opened().send(record(0)).until(ack(0))
    assert "1 record had no string or exact number at id" in server.stop()["reason"]


def test_beyond_its_limit_the_server_refuses(serve):
    server = serve("--set", "max_records=3")
    call = server.connect().opened().send(batch(0, ["{}"] * 3))
    call.until(ack(0))
    assert call.send(record(1)).status() == 8
    assert "limit of 3" in json.loads(server.process.communicate(timeout=30)[0])["reason"]
    assert server.process.returncode == 3


def test_a_port_in_use_and_a_server_without_clients_are_no_pass(serve, weir):
    server = serve()
    port = server.address.split(":")[1]
    second = weir("serve", "zerobus", "--port", port)
    assert (second["status"], second["stderr"].count("\n")) == (2, 1)
    assert f"port {port} is in use" in second["error"]
    report = server.stop()
    assert (report["status"], report["reason"]) == (3, f"no client opened a stream on {server.address}")


@pytest.mark.parametrize(
    ("bug", "breaks"), [("ack-before-sync", "cumulative-ack"), ("materialise-before-sync", "durable-before-queryable")]
)
def test_the_monitors_judge_the_server_too(serve, weir, bug, breaks):
    server = serve("--bug", bug, "--set=server.sync_ms=900", "--set=server.materialise_delay_ms=1")
    client = server.connect().opened().send(record(0))
    failure = json.loads(server.process.communicate(timeout=30)[0])["failures"][0]
    client.connection.socket.close()
    assert failure["property"] == breaks
    assert weir("replay", failure["file"])["failures"][0]["sentence"] == failure["sentence"]
    assert "fits only the file's own run" in weir("replay", failure["file"], "--fixed")["reason"]
