"""How fast kcat fills Weir's cluster, beside librdkafka's mock cluster."""

import signal
import subprocess
import time
from pathlib import Path
from statistics import median

RECORDS = 1_000_000
RECORD_BYTES = 100


def seconds_to_send(records: Path, *words: str) -> float:
    began = time.monotonic()
    subprocess.run(["kcat", "-P", "-t", "weir", "-l", *words, records], check=True, capture_output=True)
    return time.monotonic() - began


def peak_bytes(process: int) -> int:
    status = dict(line.split(":", 1) for line in Path(f"/proc/{process}/status").read_text().splitlines())
    return 1024 * int(status["VmHWM"].split()[0])


def with_weir(weir: str, records: Path) -> tuple[float, float, float]:
    """The seconds until the first metadata, those to send, and the bytes that each record takes beyond its value."""
    began = time.monotonic()
    command = [weir, "serve", "kafka", "--faults", "none"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as server:
        assert server.stdout is not None
        address = server.stdout.readline().split()[-1]
        subprocess.run(["kcat", "-L", "-b", address], check=True, capture_output=True)
        start = time.monotonic() - began
        idle = peak_bytes(server.pid)
        seconds = seconds_to_send(records, "-b", address)
        memory = (peak_bytes(server.pid) - idle) / RECORDS - RECORD_BYTES
        server.send_signal(signal.SIGTERM)
        report = server.communicate()[0]
    if server.returncode != 0 or f"{RECORDS:,} records" not in report:
        raise RuntimeError(report)
    return start, seconds, memory


def speed(weir: str, folder: Path) -> None:
    records = folder / "records.txt"
    records.write_text("".join(f"{number:0{RECORD_BYTES}}\n" for number in range(RECORDS)))
    mock = ["-b", "unused", "-X", "test.mock.num.brokers=3"]
    runs = [(seconds_to_send(records, *mock), *with_weir(weir, records)) for _ in range(5)]
    of_mock, start, of_weir, memory = map(median, zip(*runs, strict=True))
    print(f"| librdkafka's mock | {round(RECORDS / of_mock, -3):,.0f} | |")
    print(f"| Weir | {round(RECORDS / of_weir, -3):,.0f} | {of_mock / of_weir:.2f} |")
    print(f"Weir answers kcat -L {1000 * start:.0f} ms after its start, and takes {memory:.0f} bytes more a record.")
