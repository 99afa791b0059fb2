"""How fast real programs run in virtual time, on one core."""

import time
from pathlib import Path
from statistics import median

from harness import report_of
from kafka_clients import AIOKAFKA, CONFLUENT, FRANZ_GO, JAVA, KAFKA_PYTHON, KAFKAJS, KCAT, SARAMA
from kafka_rows import KCAT_PRODUCER
from traced_clients import Programs, on_kafka

CLIENTS = [KCAT, CONFLUENT, AIOKAFKA, KAFKA_PYTHON, FRANZ_GO, SARAMA, KAFKAJS, JAVA]
FIVE_MINUTES = ["--set=records=300", "--set=ingest_interval_us=1000000"]
SECONDS_FOR_A_FIGURE = 15
LOSSES = 5


def rates(weir: str, folder: Path, programs: Programs, flags: list[str]) -> tuple[float, float]:
    """Simulated seconds and seeds, for each second. A failure costs further runs, so such seeds are left out."""
    seeds, simulated, seconds, seed = 0, 0.0, 0.0, 2
    while seconds < SECONDS_FOR_A_FIGURE:
        count = max(1, seeds // 4)
        words = ["run", *programs.words(folder), *flags, f"--seed={seed}", f"--seeds={count}", "--jobs=1", "--shrink=0"]
        began = time.monotonic()
        report = report_of(weir, folder, words)
        if report["verdict"] == "pass":
            seconds += time.monotonic() - began
            simulated += report["simulated_ms"] / 1000
            seeds += count
        seed += count
    return simulated / seconds, seeds / seconds


def seconds_to_a_loss(weir: str, folder: Path, words: list[str]) -> float:
    option, producer = KCAT_PRODUCER.split(" ", 1)
    began = time.monotonic()
    report = report_of(weir, folder, [*words, "--seeds=99", option, producer + " -X acks=1"])
    if report["failures"][0]["property"] != "no-loss":
        raise RuntimeError(report)
    return time.monotonic() - began


def speed(weir: str, folder: Path) -> None:
    print("| Client | Five minutes | Default workload | Seeds a second |\n|---|---|---|---|")
    for programs in [on_kafka(KCAT, ("producer",)), *map(on_kafka, CLIENTS)]:
        programs.install(folder)
        long, _ = rates(weir, folder, programs, FIVE_MINUTES)
        short, seeds = rates(weir, folder, programs, [])
        print(f"| {programs.client} | {long:.0f} | {short:.0f} | {seeds:.1f} |", flush=True)
    for words in (["run", "kafka", "--jobs=1", "--shrink=0"], ["serve", "kafka"]):
        times = [seconds_to_a_loss(weir, folder, [*words, f"--seed={100 * start + 1}"]) for start in range(LOSSES)]
        print(f"{words[0]} finds the loss of acks=1 in {median(times):.1f} s.")
