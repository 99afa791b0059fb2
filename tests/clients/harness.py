"""What a row of the matrix is, and how a run of Weir decides it."""

import json
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

HERE = Path(__file__).resolve().parent
EXAMPLES = HERE.parents[1] / "docs/examples/programs"


@dataclass(frozen=True)
class Outcome:
    is_right: bool
    text: str


@dataclass(frozen=True)
class Row:
    group: str
    client: str
    name: str
    install: Callable[[Path], object]  # Into that folder.
    run: Callable[[str, Path], Outcome]  # With that Weir and that folder.


def sh(command: str, folder: Path) -> None:
    subprocess.run(command, shell=True, cwd=folder, check=True, stdout=sys.stderr)


def report_of(weir: str, folder: Path, words: list[str]) -> dict[str, Any]:
    (folder / "out").mkdir(exist_ok=True)
    out = Path(mkdtemp(prefix="", dir=folder / "out"))
    done = subprocess.run([weir, *words, "--json", "--out", out], capture_output=True, text=True)
    if not any(out.iterdir()):
        out.rmdir()
    return (
        dict(json.loads(done.stdout)) if done.stdout else {"error": f"status {done.returncode}: {done.stderr[-500:]}"}
    )


def judge(weir: str, folder: Path, words: list[str], breaks: str = "") -> Outcome:
    """`breaks` is a property, or nothing if all must hold."""
    report = report_of(weir, folder, words)
    failure = (report.get("failures") or [{}])[0]
    faults = sum(fault["injected"] for fault in report.get("faults", []))
    given_up = sum(program["given_up"] for program in report.get("programs", []))
    also = [watched["name"] for watched in report.get("watched", []) if watched["violated"] and not failure]
    text = [
        f"{report.get('verdict')}: {report.get('runs')} runs, {report.get('records')} records, {faults} faults",
        *([f", {given_up} given up"] if given_up else []),
        *(["; not asked for, and broken: " + " ".join(also)] if also else []),
        *([f"; breaks {failure.get('property')}"] if failure else []),
        *(f"; {report[key]}" for key in ("reason", "error") if key in report),
        *(f"\n      {failure[key]}" for key in ("sentence", "file") if key in failure),
    ]
    return Outcome(failure.get("property") == breaks if breaks else report.get("verdict") == "pass", "".join(text))
