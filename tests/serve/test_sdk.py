"""The real Python SDK, in the manual's examples. `./dev clients` has the other SDKs and the long runs."""

import shlex
import sys
from pathlib import Path

EXAMPLES = Path(__file__).parents[2] / "docs/examples/programs/python"
SHORT = ["serve", "zerobus", "--set=records=120"]


def example(name):
    return shlex.join([sys.executable, str(EXAMPLES / f"{name}.py"), "{address}", "{topic}"])


def test_the_ordinary_producer_holds_under_faults_and_over_tls(weir):
    report = weir(*SHORT, "--tls", "--producer", example("producer"))
    assert report["verdict"] == "pass" and sum(fault["injected"] for fault in report["faults"]) > 0
    assert {one["name"] for one in report["watched"] if one["violated"]} <= {"stored-once"}


def test_both_mistakes_are_caught(weir, story):
    for name in ("takes_offset_for_ack", "drops_unacked"):
        flags = ["--faults=server-rejects", "--limit=server-rejects=1", "--seeds=9"]
        failure = weir(*SHORT, *flags, "--producer", example(name))["failures"][0]
        assert failure["property"] == "no-loss"
        assert "FAULT server-rejects" in story(failure["file"])
