#!/usr/bin/env python3
"""Installs pinned releases of the Zerobus SDKs and of Kafka's clients, and runs each under `serve` and `run`.

Usage: matrix.py WEIR FOLDER [WORD...]. With words, only the rows whose group, client and name, joined by spaces,
match one of them as a regular expression. The groups are `zerobus`, `kafka` and `run`; `speed` is the benchmarks.
"""

import re
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import kafka_rows
import kafka_speed
import traced_rows
import traced_speed
import zerobus_rows
from harness import Row

BENCHMARKS = {"zerobus speed": zerobus_rows.speed, "kafka speed": kafka_speed.speed, "run speed": traced_speed.speed}


def run(row: Row, weir: str, folder: Path) -> bool:
    began = time.monotonic()
    outcome = row.run(weir, folder)
    mark = "ok" if outcome.is_right else "WRONG"
    sys.stdout.write(f"{mark:5} {row.client:22} {row.name:44} {time.monotonic() - began:3.0f} s, {outcome.text}\n")
    sys.stdout.flush()
    return outcome.is_right


def main(weir: str, folder: Path, words: list[str]) -> int:
    folder.mkdir(parents=True, exist_ok=True)
    chosen = [
        row
        for row in zerobus_rows.rows() + kafka_rows.rows() + traced_rows.rows()
        if re.search("|".join(words), f"{row.group} {row.client} {row.name}")
    ]
    for row in chosen:
        row.install(folder)
    served = [row for row in chosen if row.group != "run"]
    # Served programs mostly wait, so many fit on a core. A Kafka row has up to five, and JVMs are slow to start.
    with ThreadPoolExecutor(9) as zerobus, ThreadPoolExecutor(5) as kafka, ThreadPoolExecutor(2) as jvms:
        pools = [zerobus if row.group == "zerobus" else jvms if "java" in row.client else kafka for row in served]
        runs = [pool.submit(run, row, weir, folder) for pool, row in zip(pools, served, strict=True)]
    results = [run.result() for run in runs] + [run(row, weir, folder) for row in chosen if row.group == "run"]
    benchmarks = [speed for name, speed in BENCHMARKS.items() if re.search("|".join(words), name)]
    for speed in benchmarks:
        speed(weir, folder)
    if not chosen and not benchmarks:
        sys.exit(f"No row matches any of these words: {' '.join(words)}")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], Path(sys.argv[2]).resolve(), sys.argv[3:]))
