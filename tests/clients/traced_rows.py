"""The rows of `weir run`: whether each client repeats, and the bugs that later releases have fixed."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from harness import Outcome, Row, judge, report_of
from kafka_clients import AIOKAFKA, CONFLUENT, FRANZ_GO, JAVA, KAFKA_PYTHON, KAFKAJS, KCAT, SARAMA
from traced_clients import Programs, on_kafka, on_zerobus
from zerobus_rows import NEWEST_PYTHON, style

ALL_SEEDS = ["--keep-going", "--shrink=0"]
JOBS_TO_OVERLOAD = 3 * (os.cpu_count() or 1)


def broken(report: dict[str, Any]) -> list[str]:
    return sorted({failure["property"] for failure in report.get("failures", [])})


def repeats(programs: Programs, seeds: int = 200) -> Row:
    def run(weir: str, folder: Path) -> Outcome:
        words = ["run", *programs.words(folder), f"--seeds={seeds}", *ALL_SEEDS]
        first = report_of(weir, folder, words)
        second = report_of(weir, folder, [*words, f"--jobs={JOBS_TO_OVERLOAD}"])
        trouble = [
            str(report[key]) for report in (first, second) for key in ("error", "nondeterminism") if report.get(key)
        ]
        is_right = not trouble and first["runs"] == seeds and first["digest"] == second["digest"]
        text = f"{first.get('runs')} runs, digests {first.get('digest')} and {second.get('digest')}"
        return Outcome(is_right, "; ".join([text, *trouble, *(f"breaks {name}" for name in broken(first))]))

    return Row("run", programs.client, f"{seeds} seeds repeat", programs.install, run)


def bug(name: str, faulty: Programs, fixed: Programs, flags: str, breaks: str) -> list[Row]:
    """The fixed release may have other bugs, so its campaign goes on past those."""
    asked = [*flags.split(), "--property", breaks, "--property=progress"]

    def is_gone(weir: str, folder: Path) -> Outcome:
        report = report_of(weir, folder, ["run", *fixed.words(folder), *asked, "--seeds=200", *ALL_SEEDS])
        text = f"{report.get('runs')} runs, broken: {' '.join(broken(report)) or 'nothing'}"
        return Outcome(report.get("runs") == 200 and breaks not in broken(report), text)

    def is_found(weir: str, folder: Path) -> Outcome:
        return judge(weir, folder, ["run", *faulty.words(folder), *asked, "--time=10m", "--shrink=0"], breaks)

    return [
        Row("run", faulty.client, f"bug: {name}", faulty.install, is_found),
        Row("run", fixed.client, f"fix: {name}", fixed.install, is_gone),
    ]


def bugs() -> Iterator[Row]:
    old, new = on_zerobus("python-1.8.0"), on_zerobus(f"python-{NEWEST_PYTHON}")
    yield from bug("ack-regression", old, new, "--faults stale-acks", "cumulative-ack")
    yield from bug("ack-beyond-sent", old, new, "--faults bad-acks --limit bad-acks=1", "cumulative-ack")
    old, new = (on_zerobus(f"python-{release}", style("impatient")) for release in ("1.1.0", "1.8.0"))
    yield from bug("unacked-lost-on-close", old, new, "--faults partition", "no-loss")
    old, new = (on_kafka(f"confluent-kafka {release}", ("consumer",)) for release in ("2.1.0", "2.1.1"))
    yield from bug("librdkafka 4261", old, new, "--faults leader-moves", "at-most-once")


def rows() -> list[Row]:
    return [
        *(repeats(on_kafka(client)) for client in (KCAT, CONFLUENT, FRANZ_GO, KAFKAJS)),
        repeats(on_kafka(JAVA, ("producer",))),  # Each start of a JVM takes over a second.
        repeats(on_zerobus(f"python-{NEWEST_PYTHON}")),
        *(repeats(on_kafka(client), 10) for client in (AIOKAFKA, JAVA, KAFKA_PYTHON, SARAMA)),
        *(repeats(on_zerobus(sdk, "producer {address} {topic}"), 10) for sdk in ("rust", "go")),
        repeats(on_zerobus("typescript", "producer.js {address} {topic}"), 10),
        repeats(on_zerobus("java", "Producer {address} {topic}"), 10),
        *bugs(),
    ]
