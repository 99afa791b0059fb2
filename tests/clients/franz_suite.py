"""Runs those of franz-go's own tests that need a broker, each against a new cluster without faults."""

import os
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from harness import Outcome
from kafka_clients import FRANZ_GO, home

RECORDS = 20_000  # For each stage of a chain of groups. The suite's own 500,000 take too long.


def names(place: Path) -> list[str]:
    query = ["go", "list", "-f", "{{.Dir}}", "github.com/twmb/franz-go/pkg/kgo"]
    sources = Path(subprocess.check_output(query, cwd=place, text=True).strip()).glob("*_test.go")
    code = "".join(source.read_text() for source in sorted(sources))
    tests = re.findall(r"^func (Test\w+)\((.*?)^}", code, re.DOTALL | re.MULTILINE)
    return [name for name, body in tests if re.search(r"newTestClient|adm\(\)|tmpTopic", body)]


def run_test(weir: str, folder: Path, name: str) -> str:
    """Gives PASS, FAIL, or SKIP if the test finds that the cluster lacks what it needs."""
    place = home(FRANZ_GO, folder)
    serve = [weir, "serve", "kafka", "--faults", "none", "--out", str(folder / "out")]
    log = place / f"{name}.log"
    with subprocess.Popen(serve, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as server:
        assert server.stdout
        address = next(line.split()[2] for line in server.stdout if line.startswith("listening on"))
        test = [f"{place}/bin/suite", "-test.v", "-test.timeout=5m", f"-test.run=^{name}$"]
        settings = {"KGO_SEEDS": address, "KGO_TEST_RECORDS": str(RECORDS)}
        done = subprocess.run(test, env=os.environ | settings, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        server.terminate()
        log.write_bytes(done.stdout + server.stdout.read().encode())
    if done.returncode != 0:
        return "FAIL"
    return "SKIP" if f"--- SKIP: {name} ".encode() in done.stdout else "PASS"


def run(weir: str, folder: Path) -> Outcome:
    place = home(FRANZ_GO, folder)
    results: dict[str, list[str]] = {"PASS": [], "FAIL": [], "SKIP": []}
    tests = names(place)
    with ThreadPoolExecutor(3) as pool:
        for name, result in zip(tests, pool.map(partial(run_test, weir, folder), tests), strict=True):
            results[result].append(name)
    passed, failed, skipped = results.values()
    lines = [
        f"{len(passed)} passed, {len(failed)} failed, {len(skipped)} unsupported",
        *(f"failed: {place}/{name}.log" for name in failed),
        "unsupported: " + " ".join(skipped),
    ]
    return Outcome(bool(passed) and not failed, "\n      ".join(lines))
