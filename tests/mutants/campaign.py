#!/usr/bin/env python3
"""Runs a campaign on each of a seeded sample of mutants of the protocols. See docs/mutants.md."""

import argparse
import csv
import hashlib
import json
import os
import resource
import subprocess
import sys
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from sites import Site, line_at, sites_in

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
SCRATCH = ROOT / "build" / "mutants"
PROTOCOLS = ("zerobus", "kafka", "pulsar", "differential")
# These say what is run and judged, or how it is printed, as do the files outside a role's folder.
NOT_THE_PROTOCOL = {"messages", "read_back", "requests", "types", "workload"}
# What a bare protocol never draws, since it changes the promises. Each takes a fifth of a campaign.
OPERATIONS = ("--faults", "default,operations")
FURTHER_TARGETS: dict[str, list[tuple[str, ...]]] = {
    "zerobus": [(str(ROOT / "protocols/zerobus/scenarios/persistent.toml"),)],
    "kafka": [(str(ROOT / "protocols/kafka/scenarios/older-brokers.toml"),), ("kafka", *OPERATIONS)],
    "pulsar": [("pulsar", *OPERATIONS)],
}
FURTHER_SHARE = 0.2
SWITCH = """#include <cstdlib>
inline const unsigned long weir_mutant = std::strtoul(std::getenv("WEIR_MUTANT"), nullptr, 16);
"""
MOST_MEMORY = 8 << 30


@dataclass(frozen=True)
class Mutant:
    name: str  # A hash of the seed and the code, so that edits elsewhere leave the sample alone.
    protocol: str
    file: Path
    site: Site
    line: int

    def __str__(self) -> str:
        original, changed = (" ".join(code.split()) for code in (self.site.original, self.site.changed))
        return f"{self.name} {self.file}:{self.line} {self.site.kind} `{original}`" + (
            f" to `{changed}`" * bool(changed)
        )


def mutants_of(protocol: str, seed: int) -> list[Mutant]:
    mutants = []
    seen: Counter[str] = Counter()
    for path in sorted((ROOT / "protocols" / protocol).glob("*/*.?pp")):
        if path.parent.name == "wire":  # No campaign runs it.
            continue
        text = path.read_text() if path.stem not in NOT_THE_PROTOCOL else ""
        for site in sites_in(text):
            code = f"{seed} {protocol} {path.name} {line_at(text, site.start).strip()} {site.original} {site.changed}"
            seen[code] += 1
            name = hashlib.sha256(f"{code} {seen[code]}".encode()).hexdigest()[:8]
            mutants.append(Mutant(name, protocol, path.relative_to(ROOT), site, text.count("\n", 0, site.start) + 1))
    return sorted(mutants, key=lambda mutant: mutant.name)


def sample_of(mutants: list[Mutant], count: int) -> list[Mutant]:
    sample: list[Mutant] = []
    for mutant in mutants:
        rivals = (other.site for other in sample if other.file == mutant.file)
        if len(sample) < count and all(
            site.end <= mutant.site.start or mutant.site.end <= site.start for site in rivals
        ):
            sample.append(mutant)
    return sample


def write_if_changed(path: Path, contents: bytes) -> None:
    if not path.exists() or path.read_bytes() != contents:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents)


def build(mutants: list[Mutant]) -> None:
    source = SCRATCH / "source"
    names = subprocess.check_output(["git", "ls-files", "-co", "--exclude-standard"], cwd=ROOT, text=True).split("\n")
    files = {Path(name): (ROOT / name).read_bytes() for name in names if (ROOT / name).is_file()}
    for mutant in sorted(mutants, key=lambda mutant: -mutant.site.start):
        text, site = files[mutant.file].decode(), mutant.site
        switched = site.switched(f"(weir_mutant == 0x{mutant.name})")
        files[mutant.file] = (text[: site.start] + switched + text[site.end :]).encode()
    files[Path("switch.hpp")] = SWITCH.encode()
    for stale in [path for path in source.rglob("*") if path.is_file() and path.relative_to(source) not in files]:
        stale.unlink()
    for name, contents in files.items():
        write_if_changed(source / name, contents)
    flags = f"-DCMAKE_CXX_FLAGS=-w -Wno-narrowing -include '{source}/switch.hpp'"
    configure = ["cmake", "-S", str(source), "-B", str(SCRATCH / "build"), "--preset", "release", "-DWEIR_TESTS=OFF"]
    subprocess.run([*configure, flags], check=True, stdout=subprocess.DEVNULL)
    cores = str(os.cpu_count())
    subprocess.run(["cmake", "--build", str(SCRATCH / "build"), "-j", cores], check=True, stdout=sys.stderr)


def run(target: str, mutant: str, *flags: str) -> tuple[str, str]:
    """What caught it, if anything did, and the digest."""
    done = subprocess.run(
        [
            str(SCRATCH / "build" / "weir"),
            "run",
            target,
            "--fixed",
            "--json",
            "--shrink",
            "0",
            "--out",
            os.devnull,
            *flags,
        ],
        env={**os.environ, "WEIR_MUTANT": mutant},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (MOST_MEMORY, MOST_MEMORY)),
        capture_output=True,
        check=False,
    )
    report = json.loads(done.stdout or "{}")
    causes = [failure["property"] for failure in report.get("failures", [])] + [report.get("reason", "a crash")]
    return "" if done.returncode == 0 else causes[0], report.get("digest", "")


def campaign(mutant: Mutant, seconds: float, *flags: str) -> str:
    further = FURTHER_TARGETS.get(mutant.protocol, [])
    shares = [((mutant.protocol,), 1 - FURTHER_SHARE * len(further)), *((words, FURTHER_SHARE) for words in further)]
    causes = (
        run(target, mutant.name, *words, "--time", f"{round(seconds * share * 1000)}ms", *flags)[0]
        for (target, *words), share in shares
    )
    return next(filter(None, causes), "")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=2)
    parser.add_argument("--count", type=int, default=38, help="mutants of each protocol")
    parser.add_argument("--seconds", type=float, default=10, help="of each campaign")
    parser.add_argument("--explore", action="store_true", help="in place of plain seeds")
    parser.add_argument("only", nargs="*", help="protocols, or names of mutants")
    options = parser.parse_args()

    mutants = [
        mutant for protocol in PROTOCOLS for mutant in sample_of(mutants_of(protocol, options.seed), options.count)
    ]
    build(mutants)
    with (HERE / "survivors.csv").open(newline="") as file:
        readings = {row["mutant"]: row["reading"] for row in csv.DictReader(file)}
    originals = {protocol: run(protocol, "0", "--seeds", "2000") for protocol in PROTOCOLS}
    if any(cause for cause, _ in originals.values()):
        sys.exit(f"A protocol fails without a mutant: {originals}")

    outcomes: Counter[tuple[str, str]] = Counter()
    for mutant in mutants:
        if options.only and not {mutant.name, mutant.protocol} & set(options.only):
            continue
        began = time.monotonic()
        cause = campaign(mutant, options.seconds, *["--explore"] * options.explore)
        cause += f" after {time.monotonic() - began:.2f} s" * bool(cause)
        outcome = "caught" if cause else readings.get(mutant.name, "unread")
        if outcome == "unread":
            is_same = run(mutant.protocol, mutant.name, "--seeds", "2000") == originals[mutant.protocol]
            cause = "2,000 runs are unchanged" if is_same else "runs differ"
        outcomes[mutant.protocol, outcome] += 1
        print(f"{outcome:9}{mutant} {cause}", flush=True)
    for (protocol, outcome), count in sorted(outcomes.items()):
        print(f"{protocol}: {count} {outcome}")
    return int(any(outcome == "unread" for _, outcome in outcomes))


if __name__ == "__main__":
    sys.exit(main())
