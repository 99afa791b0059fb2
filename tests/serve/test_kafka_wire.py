"""What the Kafka wire makes of bytes that no client library would send, and of its limits."""

import random
from pathlib import Path

import pytest
from kafka import batch, fetch, fetched, i16, i32, produce, produced, request, sized, string


def test_a_bad_batch_gets_kafkas_error_and_the_connection_lives_on(kafka):
    cluster = kafka("--set=message.max.bytes=100")
    connection = cluster.connect()
    for sent, error in [
        (produce(batch()[:-1] + b"\1"), 2),
        (produce(batch()[:-1]), 87),
        (produce(batch(count=2**31 - 1)), 87),
        (produce(batch(magic=1)), 87),
        (produce(batch(attributes=0x20)), 87),
        (produce(batch(attributes=0x10, producer=0, sequence=0)), 53),
        (produce(batch(producer=2**40, sequence=0)), 59),
        (produce(batch(producer=0, sequence=2**31 - 1)), 87),
        (produce(batch(b"x" * 50)), 10),
        (produce(batch(), acks=2), 21),
        (produce(batch(), index=3), 3),
        (produce(batch(), index=-1), 3),
        (produce(batch(), index=1), 6),
    ]:
        assert produced(connection.ask(sent)) == (error, -1), sent
    for codec in range(1, 8):
        assert produced(connection.ask(produce(batch(attributes=codec))))[0] != 0
    assert produced(connection.ask(produce(batch()))) == (0, 0)
    assert [fetched(connection.ask(fetch(offset)))[0] for offset in (-(2**63), 1, 2, 2**63 - 1)] == [1, 0, 1, 1]
    assert cluster.stop()["status"] == 0


def test_what_is_not_a_request_closes_only_its_own_connection_and_is_told(kafka):
    cluster = kafka()
    bystander = cluster.connect()
    cases = [
        (request(999, 0), "API key 999"),
        (request(3, 99), "version 99 of Metadata"),
        (request(3, 1, i32(2**31 - 1)), "closed a client's connection"),
        (request(3, 1, i32(1) + i16(500)), "runs past the end"),
        (i32(-5), "a frame's length"),
        (b"GET / HTTP/1.1\r\n\r\n", "may not be Kafka's protocol"),
        (b"\x16\x03\x01\x02\x00", "security.protocol=PLAINTEXT"),
        (produce(batch()[:-1] + b"\1", acks=0), ""),
    ]
    for sent, _ in cases:
        assert cluster.connect().send(sent).response() is None, sent
    assert produced(bystander.ask(produce(batch()))) == (0, 0)
    report = cluster.stop()
    assert report["status"] == 0
    assert [words for _, words in cases if words not in report["stderr"]] == []


def test_a_client_that_is_too_new_is_told_the_versions(kafka):
    body = kafka().connect().ask(request(18, 99, b"\0\1\1\0"))
    assert body[:2] == i16(35)
    assert i16(18) + i16(0) + i16(4) in body


def test_responses_keep_the_order_of_their_requests_however_the_bytes_come(kafka):
    connection = kafka().connect()
    sent = fetch(0, wait=200, correlation=1) + produce(batch(), acks=0) + produce(batch(), correlation=3)
    for byte in sent + request(18, 0, correlation=4):
        connection.send(bytes([byte]))
    responses = [connection.response() for _ in range(3)]
    assert [correlation for correlation, _ in responses] == [1, 3, 4]
    assert (fetched(responses[0][1]), produced(responses[1][1])) == ((0, 0), (0, 1))


def test_records_without_acks_outlive_their_socket(kafka):
    cluster = kafka()
    cluster.connect().send(fetch(0, wait=20_000) + produce(batch(), acks=0)).close()
    assert fetched(cluster.connect().ask(fetch(0, wait=20_000))) == (0, 1)


def test_a_duplicate_batch_is_stored_once(kafka):
    connection = kafka().connect()
    offsets = [produced(connection.ask(produce(batch(producer=0, sequence=at)))) for at in (0, 1, 0, 5)]
    assert offsets == [(0, 0), (0, 1), (0, 0), (45, -1)]


def test_sasl_plain_is_taken_in_both_its_forms_and_other_mechanisms_are_told(kafka):
    cluster = kafka()
    token = b"\0ann\0hunter2hunter2"
    for version, sent in [(0, sized(token)), (1, request(36, 0, sized(token)))]:
        connection = cluster.connect()
        assert connection.ask(request(17, version, string("PLAIN")))[:2] == i16(0)
        assert connection.ask(sent)[:2] == i16(0)[: 2 * version]
        assert produced(connection.ask(produce(batch())))[0] == 0
    assert cluster.connect().ask(request(17, 1, string("SCRAM-SHA-256"))) == i16(33) + i32(1) + string("PLAIN")
    report = cluster.stop()
    assert "SASL/SCRAM-SHA-256. Set security.protocol=PLAINTEXT" in report["stderr"]
    assert "hunter2" not in str(report)


def test_a_limit_ends_the_run_as_inconclusive(kafka):
    for limit, value in [("max_records", 2), ("max_bytes", 600)]:
        cluster = kafka(f"--set={limit}={value}")
        cluster.connect().send(produce(batch()) * 10)
        assert cluster.process.wait(timeout=30) == 3
        assert f"--set {limit}=N raises it" in cluster.process.stdout.read()


def test_the_brokers_file_gives_the_cluster_its_settings(kafka):
    Path("server.properties").write_text(
        "node.id=1\nnum.partitions=5\nauto.create.topics.enable=false\nmessage.max.bytes=70\n"
        "offsets.topic.replication.factor=2\n"
    )
    cluster = kafka("--config", "server.properties")
    listing = cluster.kcat("-L").stdout
    assert "2 brokers" in listing and "with 5 partitions" in listing
    assert produced(cluster.connect().ask(produce(batch(b"long")))) == (10, -1)
    for _ in range(2):
        assert "Unknown topic" in cluster.kcat("-L", "-t", "other").stdout


def test_the_read_back_passes_over_internal_deleted_and_empty_partitions(kafka):
    cluster = kafka("--set=brokers=1", "--set=num.partitions=1")
    connection = cluster.connect()
    for name in ["gone", "__consumer_offsets", "empty", "full"]:
        connection.ask(request(19, 2, i32(1) + string(name) + i32(1) + i16(1) + i32(0) * 3 + b"\0"))
        while produced(connection.ask(produce(batch(), topic=name, acks=1 if name != "empty" else 2)), name)[0] == 3:
            pass
    connection.ask(request(20, 1, i32(1) + string("gone") + i32(0)))
    report = cluster.stop()
    assert (report["status"], report["records"] >= 2) == (0, True)


def test_mangled_requests_disturb_nothing(kafka):
    cluster = kafka()
    chance = random.Random(1)
    join = string("g") + i32(6000) + i32(100) + string("") + string("c") + i32(1) + string("r") + sized(b"m")
    sound = [fetch(0), produce(batch(), topic="other"), request(10, 0, string("g")), request(11, 1, join)]
    sound += [request(3, 1, i32(1) + string("other")), request(22, 0, string("t") + i32(1000))]
    for _ in range(600):
        frame = bytearray(chance.choice(sound))
        for _ in range(chance.randrange(3)):
            frame[chance.randrange(4, len(frame))] = chance.choice([0, 1, 2, 3, 8, 12, 14, 127, 128, 255])
        cluster.connect().send(frame).close()
    assert produced(cluster.connect().ask(produce(batch()))) == (0, 0)
    assert cluster.stop()["status"] == 0


@pytest.mark.parametrize(("producer", "status"), [(0, 0), (-1, 1)])
def test_an_ack_speaks_for_the_earlier_sequences_of_its_producer(weir, program, producer, status):
    source = f"""
        import kafka
        first, second = (line.encode() for line in sys.stdin.read().split())
        connection = kafka.Connection(os.environ["WEIR_ADDRESS"])
        connection.send(kafka.produce(kafka.batch(first, producer={producer}, sequence=0), acks=0))
        connection.ask(kafka.produce(kafka.batch(second, producer={producer}, sequence=1)))
    """
    words = ["serve", "kafka", "--faults=none", "--set=records=2", "--property=cumulative-ack"]
    assert weir(*words, "--producer", program(source))["status"] == status
