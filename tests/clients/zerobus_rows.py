"""The rows of the Zerobus SDKs, and the benchmark."""

import shlex
import shutil
import subprocess
import time
from functools import cache, partial
from pathlib import Path
from statistics import median_low

from harness import EXAMPLES, HERE, Outcome, Row, judge, sh

NEWEST_PYTHON = "1.10.0"
TEN_MINUTES = "--set records=24000"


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


def example(name: str) -> str:
    return shlex.quote(f"{EXAMPLES}/python/{name}.py") + " {address} {topic}"


def style(name: str) -> str:
    return shlex.quote(f"{HERE}/styles.py") + " " + name


def row(name: str, sdk: str, program: str, flags: str = "", breaks: str = "") -> Row:
    def run(weir: str, folder: Path) -> Outcome:
        words = ["serve", "zerobus", *flags.split(), "--producer", install(sdk, folder) + program]
        return judge(weir, folder, words, breaks)

    return Row("zerobus", sdk, name, partial(install, sdk), run)


def rows() -> list[Row]:
    python, producer = f"python-{NEWEST_PYTHON}", example("producer")
    persistent = "--faults disconnect,partition,server-unavailable,server-rotates --limit crash=99@server"
    stale = "--faults stale-acks --property cumulative-ack --seeds 5"
    beyond = "--faults bad-acks --limit bad-acks=1 --property cumulative-ack --set records=100 --seeds 30"
    cut_off = "--faults partition --seeds 5"
    return [
        row("ten minutes", python, producer, TEN_MINUTES),
        row("ten minutes", "rust", "producer {address} {topic}", TEN_MINUTES),
        row("ten minutes", "typescript", "producer.js {address} {topic}", TEN_MINUTES),
        row("ten minutes", "go", "producer {address} {topic}", TEN_MINUTES),
        row("ten minutes", "java", "Producer {address} {topic}", TEN_MINUTES),
        row("a standard stream repeats", python, producer, "--property stored-once --seeds 5", "stored-once"),
        row(
            "a persistent stream does not",
            "rust",
            "persistent {address} {topic}",
            f"{persistent} --limit power-loss=99 --property stored-once --property no-loss --seeds 10",
        ),
        row("TLS", python, producer, "--tls"),
        row("TLS", "rust", "producer {address} {topic}", "--tls"),
        row("protobuf", python, style("protobuf"), "--seeds 3"),
        row("Avro", python, style("avro"), "--seeds 3"),
        row("batches, three streams on one connection", python, style("batches_on_one_connection"), "--seeds 3"),
        row("mistake: the offset taken for an ack", python, example("takes_offset_for_ack"), "--seeds 5", "no-loss"),
        row("mistake: unacked records dropped", python, example("drops_unacked"), "--seeds 5", "no-loss"),
        row("bug: ack-regression", "python-1.8.0", producer, stale, "cumulative-ack"),
        row("fix: ack-regression", python, producer, stale),
        row("bug: ack-beyond-sent", "python-1.8.0", producer, beyond, "cumulative-ack"),
        row("fix: ack-beyond-sent", python, producer, beyond),
        row("bug: unacked-lost-on-close", "python-1.1.0", style("impatient"), cut_off, "no-loss"),
        row("fix: unacked-lost-on-close", "python-1.8.0", style("impatient"), cut_off),
        row("bug: nowait-overtaken", python, style("nowait"), "--faults none --set records=1 --seeds 99", "no-loss"),
        row("bug: close-discards-unacked", "java", "Recreates {address} {topic}", "--seeds 5", "no-loss"),
    ]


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
