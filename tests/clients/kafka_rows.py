"""The rows of Kafka's clients.

Rare bugs of the libraries can break a row that otherwise holds:
- librdkafka stores a record twice if it raises its epoch while a batch's fate is unknown.
- librdkafka takes the ack of a partition's second batch for that of its first, which a new leader may never have had.
- KafkaJS keeps half a frame when it connects again. Its producer then hangs, or dies and is fed its records again.
- kafka-python's consumer stalls if the timeout of `poll` ends while a change of metadata has it join again.
"""

import shlex
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import franz_suite
from harness import HERE, Outcome, Row, judge
from kafka_clients import (
    AIOKAFKA,
    CONFLUENT,
    DEBIAN,
    FRANZ_GO,
    JAVA,
    KAFKA_PYTHON,
    KAFKAJS,
    KCAT,
    LIBRARIES,
    OLD_JAVA,
    command,
    install,
)

PRODUCER = "--producer producer {address} {topic}"
CONSUMER = "--consumer consumer {address} {topic}"
PIPELINE = "--program pipeline {address} {topic} out"
OUTPUT = "--consumer consumer {address} out"
KCAT_PRODUCER = "--producer kcat -P -E -b {address} -t {topic}"
KCAT_CONSUMER = (
    "--consumer kcat -E -b {address} -G printers -u -X auto.offset.reset=earliest -X session.timeout.ms=10000"
)

CALM = "--faults none --set records=200"
SEEDS = "--seeds 3"
SEARCH = "--seeds 30"


def asking(*properties: str) -> str:
    return " ".join(f"--property {name}" for name in ("no-loss", "progress", *properties))


def killing(nodes: str) -> str:
    return f"--limit crash=99@{nodes} --limit restart=99@{nodes}"


def row(client: str, name: str, programs: list[str], flags: str, breaks: str = "") -> Row:
    """A program is an option, an example's name and its arguments. One whose name is a path is run as it is."""

    def run(weir: str, folder: Path) -> Outcome:
        words = ["serve", "kafka", *flags.split()]
        for option, program in (program.split(" ", 1) for program in programs):
            words += [option, program if program.startswith("/") else command(client, folder, program)]
        return judge(weir, folder, words, breaks)

    return Row("kafka", client, name, partial(install, client), run)


def ordinary() -> Iterator[Row]:
    everything = asking("stored-once", "stream-order", "at-least-once", "at-most-once", "processing-order")
    for client in LIBRARIES:
        yield row(client, "no faults", [PRODUCER, CONSUMER], f"{CALM} {everything}")
        yield row(client, "default faults", [PRODUCER, CONSUMER, CONSUMER], SEEDS)
        idempotent = f"{SEEDS} {killing('broker')} {asking('stored-once', 'stream-order')}"
        yield row(client, "idempotence", [PRODUCER], idempotent)
    producer, consumer = f"{KCAT_PRODUCER} -X enable.idempotence=true", KCAT_CONSUMER + " {topic}"
    yield row(KCAT, "no faults", [producer, consumer], f"{CALM} {everything}")
    yield row(KCAT, "default faults", [producer, consumer, consumer], SEEDS)


def pipelines() -> Iterator[Row]:
    once = asking("at-least-once", "at-most-once")
    # These two can hang when a broker goes away, as `bugs` shows.
    spared = f"{killing('program')} --faults delay,leader-moves,crash,restart"
    usual = ("faults", killing("broker,program"))
    faults = {CONFLUENT: ("brokers stay up", spared + ",disconnect"), KAFKA_PYTHON: ("brokers stay up", spared)}
    # KafkaJS's consumer joins again when a leader moves, and may then repeat records. It would hide the answer.
    other = f"--consumer {command(DEBIAN, Path(), 'consumer {address} out')}"
    one_of_two = PIPELINE + " transactional.id=pipeline-{index}"
    for client in LIBRARIES:
        yield row(client, "pipeline, no faults", [PRODUCER, PIPELINE, OUTPUT], f"{CALM} {once}")
        name, flags = faults.get(client, usual)
        flags = f"{SEEDS} {flags} {once}"
        yield row(client, f"pipeline, {name}", [PRODUCER, PIPELINE, other if client == KAFKAJS else OUTPUT], flags)
        if client in (DEBIAN, CONFLUENT, OLD_JAVA, JAVA, FRANZ_GO):
            yield row(client, f"two pipelines, {name}", [PRODUCER, one_of_two, one_of_two, OUTPUT], flags)


def word_counts() -> Iterator[Row]:
    count = "--program word_count {address} {topic} totals state.dir={dir}"
    check = f"--consumer /usr/bin/python3 {shlex.quote(f'{HERE}/totals.py')} {{address}} {{topic}} totals"
    faults = killing("broker,program")
    for client in (OLD_JAVA, JAVA):
        yield row(client, "Streams word count, no faults", [PRODUCER, count, check], CALM)
        yield row(client, "Streams word count, faults", [PRODUCER, count, check], f"{SEEDS} {faults}")
    # It shows that wrong totals would be seen.
    weak = [PRODUCER, f"{count} processing.guarantee=at_least_once", check]
    yield row(JAVA, "Streams word count, not exactly once", weak, f"{SEARCH} {faults}", "at-least-once")


def groups() -> Iterator[Row]:
    assignor = "partition.assignment.strategy="
    styles = [
        ("cooperative", [DEBIAN, CONFLUENT], assignor + "cooperative-sticky"),
        ("cooperative", [OLD_JAVA, JAVA], assignor + "org.apache.kafka.clients.consumer.CooperativeStickyAssignor"),
        ("static", [DEBIAN, CONFLUENT, OLD_JAVA, JAVA], "group.instance.id=member-{index}"),
        ("static", [KAFKA_PYTHON, AIOKAFKA], "group_instance_id=member-{index}"),
        ("consumer protocol", [CONFLUENT, JAVA, FRANZ_GO], "group.protocol=consumer"),
    ]
    for style, clients, setting in styles:
        for client in clients:
            consumer = f"{CONSUMER} {setting}"
            yield row(client, f"group: {style}", [PRODUCER, consumer, consumer], SEEDS)


def compressions() -> Iterator[Row]:
    """Each record is to be found in its batch, and to come out again."""
    keys = {
        DEBIAN: "linger.ms=500 compression.type",
        CONFLUENT: "linger.ms=500 compression.type",
        JAVA: "linger.ms=500 compression.type",
        KAFKA_PYTHON: "compression_type",
        AIOKAFKA: "compression_type",
    }
    for client, key in keys.items():
        producers = [f"{PRODUCER} {key}={codec}" for codec in ("gzip", "snappy", "lz4", "zstd")]
        yield row(client, "gzip, snappy, lz4 and zstd", [*producers, CONSUMER], f"{CALM} --set ingest_interval_us=0")


def mistakes() -> Iterator[Row]:
    def pair(client: str, name: str, wrong: list[str], right: list[str], breaks: str, flags: str = "") -> list[Row]:
        flags = f"{flags} {asking(*([] if breaks == 'no-loss' else [breaks]))}"
        return [
            row(client, f"mistake: {name}", wrong, f"{SEARCH} {flags}", breaks),
            row(client, f"mended: {name}", right, f"{SEEDS} {flags}"),
        ]

    def producer(name: str) -> list[str]:
        return [f"--producer {name} {{address}} {{topic}}"]

    def consumers(name: str, count: int = 1) -> list[str]:
        return [PRODUCER, *[f"--consumer {name} {{address}} {{topic}}"] * count]

    brokers = killing("broker")
    idempotent = [f"{KCAT_PRODUCER} -X enable.idempotence=true"]
    yield from pair(KCAT, "acks=1", [f"{KCAT_PRODUCER} -X acks=1"], idempotent, "no-loss")
    yield from pair(KCAT, "no idempotence", [KCAT_PRODUCER], idempotent, "stored-once", brokers)
    for client in (DEBIAN, CONFLUENT):
        both = partial(pair, client)
        yield from both("no flush", producer("exits_without_flush"), [f"{PRODUCER} linger.ms=500"], "no-loss")
        yield from both(
            "reports ignored", producer("ignores_reports"), [f"{PRODUCER} message.timeout.ms=500"], "no-loss"
        )
        yield from both("sends again", producer("sends_again"), [PRODUCER], "stored-once", brokers)
        yield from both("another thread", consumers("hands_to_thread"), consumers("hands_back"), "at-least-once")
        yield from both("commits first", consumers("commits_first"), consumers("consumer"), "at-least-once")
        yield from both(
            "commits revoked", consumers("commits_revoked", 2), consumers("consumer", 2), "commit-monotonic", brokers
        )


def bugs() -> Iterator[Row]:
    """Of the libraries themselves. A run in real time may miss one, so they get many seeds."""
    programs = [PRODUCER, PIPELINE, OUTPUT]
    flags = f"--seeds 30 {killing('broker')} --set patience_ms=40000"
    # `Sender._maybe_send_pending_request` drops its request if the coordinator cannot be reached.
    yield row(KAFKA_PYTHON, "bug: a transaction hangs", programs, flags, "at-least-once")
    # It waits for a cached group coordinator whose thread it has ended: librdkafka's issue 5511.
    yield row(CONFLUENT, "bug: a transaction hangs", programs, flags, "at-least-once")


def rows() -> list[Row]:
    suite = Row("kafka", FRANZ_GO, "its own suite", partial(install, FRANZ_GO), franz_suite.run)
    return [suite, *ordinary(), *pipelines(), *word_counts(), *groups(), *compressions(), *mistakes(), *bugs()]
