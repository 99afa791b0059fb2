#!/usr/bin/env python3
"""Installs pinned releases of the Zerobus SDKs, and runs each against `weir serve`.

Usage: matrix.py WEIR FOLDER [WORD...]. With words, only the rows that have one of them; `speed` is the benchmark.
"""

import json
import shlex
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import median_low

HERE = Path(__file__).resolve().parent
EXAMPLES = HERE.parents[1] / "docs/examples/programs"
NEWEST_PYTHON = "1.10.0"
TEN_MINUTES = "--set records=24000"


def sh(command: str, folder: Path) -> None:
    subprocess.run(command, shell=True, cwd=folder, check=True, stdout=sys.stderr)


@cache
def install(sdk: str, folder: Path) -> str:
    """Gives the start of the command that runs one of its programs."""
    home = folder / sdk
    if sdk.startswith("python-"):
        package = f"databricks-zerobus-ingest-sdk[avro]=={sdk.removeprefix('python-')}"
        sh(f"python3 -m venv {sdk} && {sdk}/bin/pip install -q --disable-pip-version-check '{package}'", folder)
        return shlex.quote(f"{home}/bin/python") + " "
    shutil.copytree(EXAMPLES / sdk, home, dirs_exist_ok=True)
    if sdk == "java":
        shutil.copy(HERE / "Recreates.java", home)
    build, start = {
        "rust": ("cargo build --quiet", shlex.quote(f"{home}/target/debug/")),
        "typescript": ("npm install --silent && npm run --silent build", "node " + shlex.quote(f"{home}/")),
        "go": ("go build", shlex.quote(f"{home}/")),
        "java": (
            "mvn -q -B dependency:copy-dependencies -DoutputDirectory=lib && javac -cp 'lib/*' *.java",
            "java -cp " + shlex.quote(f"{home}:{home}/lib/*") + " ",
        ),
    }[sdk]
    sh(build, home)
    return start


@dataclass(frozen=True)
class Row:
    name: str
    sdk: str
    program: str
    flags: str = ""
    breaks: str = ""  # A property, or nothing if all must hold.


def example(name: str) -> str:
    return shlex.quote(f"{EXAMPLES}/python/{name}.py") + " {address} {topic}"


def style(name: str) -> str:
    return shlex.quote(f"{HERE}/styles.py") + " " + name


def rows() -> list[Row]:
    python, producer = f"python-{NEWEST_PYTHON}", example("producer")
    persistent = "--faults disconnect,partition,server-unavailable,server-rotates --limit crash=99@server"
    stale = "--faults stale-acks --property cumulative-ack --seeds 5"
    beyond = "--faults bad-acks --limit bad-acks=1 --property cumulative-ack --set records=100 --seeds 30"
    cut_off = "--faults partition --seeds 5"
    return [
        Row("ten minutes", python, producer, TEN_MINUTES),
        Row("ten minutes", "rust", "producer {address} {topic}", TEN_MINUTES),
        Row("ten minutes", "typescript", "producer.js {address} {topic}", TEN_MINUTES),
        Row("ten minutes", "go", "producer {address} {topic}", TEN_MINUTES),
        Row("ten minutes", "java", "Producer {address} {topic}", TEN_MINUTES),
        Row("a standard stream repeats", python, producer, "--property stored-once --seeds 5", "stored-once"),
        Row(
            "a persistent stream does not",
            "rust",
            "persistent {address} {topic}",
            f"{persistent} --limit power-loss=99 --property stored-once --property no-loss --seeds 10",
        ),
        Row("TLS", python, producer, "--tls"),
        Row("TLS", "rust", "producer {address} {topic}", "--tls"),
        Row("protobuf", python, style("protobuf"), "--seeds 3"),
        Row("Avro", python, style("avro"), "--seeds 3"),
        Row("batches, three streams on one connection", python, style("batches_on_one_connection"), "--seeds 3"),
        Row("mistake: the offset taken for an ack", python, example("takes_offset_for_ack"), "--seeds 5", "no-loss"),
        Row("mistake: unacked records dropped", python, example("drops_unacked"), "--seeds 5", "no-loss"),
        Row("bug: ack-regression", "python-1.8.0", producer, stale, "cumulative-ack"),
        Row("fix: ack-regression", python, producer, stale),
        Row("bug: ack-beyond-sent", "python-1.8.0", producer, beyond, "cumulative-ack"),
        Row("fix: ack-beyond-sent", python, producer, beyond),
        Row("bug: unacked-lost-on-close", "python-1.1.0", style("impatient"), cut_off, "no-loss"),
        Row("fix: unacked-lost-on-close", "python-1.8.0", style("impatient"), cut_off),
        Row("bug: nowait-overtaken", python, style("nowait"), "--faults none --set records=1 --seeds 99", "no-loss"),
        Row("bug: close-discards-unacked", "java", "Recreates {address} {topic}", "--seeds 5", "no-loss"),
    ]


def judge(weir: str, folder: Path, row: Row) -> bool:
    command = [weir, "serve", "zerobus", "--json", "--out", str(folder / "out"), *row.flags.split()]
    began = time.monotonic()
    done = subprocess.run([*command, "--producer", install(row.sdk, folder) + row.program], capture_output=True)
    report = json.loads(done.stdout)
    failure = (report.get("failures") or [{}])[0]
    is_right: bool = failure.get("property") == row.breaks if row.breaks else report.get("verdict") == "pass"
    faults = sum(fault["injected"] for fault in report.get("faults", []))
    also = [watched["name"] for watched in report.get("watched", []) if watched["violated"] and not failure]
    print(
        f"{'ok   ' if is_right else 'WRONG'} {row.sdk:14}  {row.name:42} {report.get('verdict')}:"
        f" {report.get('runs')} runs,"
        f" {time.monotonic() - began:.0f} s, {report.get('records')} records, {faults} faults",
        *(["; not asked for, and broken:", *also] if also else []),
        *(report[key] for key in ("reason", "error") if key in report),
        *(f"\n      {failure[key]}" for key in ("sentence", "file") if key in failure),
        flush=True,
    )
    return is_right


def peak_bytes(process: int) -> int:
    """Without those of its children. It is 0 once the process has ended."""
    lines = Path(f"/proc/{process}/status").read_text().splitlines()
    return sum(int(line.split()[1]) * 1024 for line in lines if line.startswith("VmHWM"))


def flood(weir: str, folder: Path, size: int) -> list[int]:
    records = 1_000_000
    program = install(f"python-{NEWEST_PYTHON}", folder) + style(f"flood {records} {size}")
    command = [weir, "serve", "zerobus", "--faults", "none", "--verbose", "--program", program]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as server:
        peak = 0
        while server.poll() is None:
            peak = max(peak, peak_bytes(server.pid))
            time.sleep(0.02)
        return [*map(int, server.communicate()[1].split("rates ")[1].split()[:3]), peak // records]


def speed(weir: str, folder: Path) -> None:
    print("| Record | The SDK takes | Acknowledged | The server can take | Memory for each |\n|---|---|---|---|---|")
    for size in (100, 1000):
        *rates, memory = map(median_low, zip(*(flood(weir, folder, size) for _ in range(5)), strict=True))
        print(f"| {size:,} bytes |", *(f"{round(rate, -3):,} |" for rate in rates), f"{memory} bytes |")


def main(weir: str, folder: Path, words: list[str]) -> int:
    folder.mkdir(parents=True, exist_ok=True)
    chosen = [row for row in rows() if not words or any(word in f"{row.sdk} {row.name}" for word in words)]
    for row in chosen:
        install(row.sdk, folder)
    # The programs mostly wait, so many fit on a core.
    with ThreadPoolExecutor(9) as pool:
        are_right = list(pool.map(lambda row: judge(weir, folder, row), chosen))
    if not words or "speed" in words:
        speed(weir, folder)
    elif not chosen:
        sys.exit(f"No row has any of these words: {' '.join(words)}")
    return 0 if all(are_right) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], Path(sys.argv[2]).resolve(), sys.argv[3:]))
