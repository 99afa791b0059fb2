"""A sequence of steps, how a seed gives one, and the text in which it is kept with its answers."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from random import Random

import classic_groups
import consumer_groups
import logs
import transactions

SESSIONS = {
    "log": logs.Log,
    "transactions": transactions.Transactions,
    "classic": classic_groups.ClassicGroup,
    "consumer": consumer_groups.ConsumerGroup,
}
# Each befalls a whole round of sequences at once. In the last, each replica in turn leads with what the other lacks.
SCRIPTS = {
    "calm": [],
    "restart": ["stop 0", "start 0"],
    "kill": ["kill 0", "start 0"],
    "diverge": ["stop 1", "kill 0", "start 1", "start 0", "stop 1", "start 1"],
}
ARROW = " -> "


def is_event(step: str) -> bool:
    return step.split()[0] in ("start", "stop", "kill")


@dataclass(frozen=True)
class Sequence:
    head: str  # The family, and its options.
    steps: tuple[str, ...]

    @property
    def events(self) -> tuple[str, ...]:
        return tuple(filter(is_event, self.steps))

    @property
    def stages(self) -> list[tuple[str, ...]]:
        """Each but the first begins with its event."""
        cuts = [0, *(index for index, step in enumerate(self.steps) if is_event(step)), len(self.steps)]
        return [self.steps[first:end] for first, end in pairwise(cuts)]

    def text(self, answers: Iterable[str]) -> str:
        return "\n".join(
            [self.head, *(step + ARROW + answer for step, answer in zip(self.steps, answers, strict=True))]
        )


Answers = dict[Sequence, list[str]]


def has_new_protocols(release: str) -> bool:
    """KIP-848, and transactions of version 2."""
    return not release.startswith("3.")


def directed(release: str) -> list[Sequence]:
    written = read(Path(__file__).with_name("directed.txt").read_text())
    return [one for one in written if has_new_protocols(release) or not re.search("consumer|version=2", one.head)]


def draw(seed: int, script: str, release: str) -> Sequence:
    random = Random(seed)
    is_of_4 = has_new_protocols(release)
    events = SCRIPTS[script]
    family = "log" if script == "diverge" else random.choices(list(SESSIONS), [2, 3, 3, 2 * is_of_4])[0]
    options, *steps = {
        "log": logs.draw(random, events),
        "transactions": transactions.draw(random, events, 2 if is_of_4 else 1),
        "classic": classic_groups.draw(random, events),
        "consumer": consumer_groups.draw(random, events),
    }[family]
    return Sequence(f"{family} {options}", tuple(steps))


def write(answers: Answers) -> str:
    return "".join(sequence.text(its) + "\n\n" for sequence, its in answers.items())


def read(text: str) -> Answers:
    answers = {}
    for block in text.split("\n\n"):
        if lines := [line for line in block.splitlines() if not line.startswith("#")]:
            rows = [line.partition(ARROW) for line in lines[1:]]
            answers[Sequence(lines[0], tuple(row[0] for row in rows))] = [row[2] for row in rows]
    return answers
