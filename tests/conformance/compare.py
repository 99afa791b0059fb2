#!/usr/bin/env python3
"""Sends the same seeded sequences of requests to Apache Kafka and to Weir's model of it, and compares the answers."""

import argparse
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import cache, partial
from itertools import cycle
from pathlib import Path

import brokers
import real
import sequences
from differences import Difference, first_difference, stated_differences
from sequences import Answers, Sequence, is_event

import model

SEQUENCES = {"4.4.0": 10_400, "3.9.2": 2_400}
SCRIPTS = ["calm", "restart", "calm", "kill", "calm", "diverge", "calm", "calm"]
ROUND = 400
MOST_TO_SHRINK = 8
RECORDED = Path(__file__).with_name("recorded")

Player = Callable[[list[Sequence]], Answers]


def in_rounds(play: Player, some: Iterable[Sequence]) -> Answers:
    by_events: dict[tuple[str, ...], list[Sequence]] = {}
    for one in dict.fromkeys(some):
        by_events.setdefault(one.events, []).append(one)
    answers: Answers = {}
    for alike in by_events.values():
        for first in range(0, len(alike), ROUND):
            answers |= play(alike[first : first + ROUND])
    return answers


class Comparison:
    """Kafka's answers are kept in a file, so that a change to the model is checked without asking again."""

    def __init__(self, weir: str, release: str, folder: Path, stack: ExitStack) -> None:
        self.weir, self.release = weir, release
        class_path = brokers.install(release, folder)
        self.cluster = cache(lambda: stack.enter_context(brokers.running(class_path, real.REAL_SETTINGS)))
        self.file = folder / release / "answers.txt"
        self.file.touch()
        self.real = sequences.read(self.file.read_text())
        self.model: Answers = {}

    def ask_kafka(self, some: list[Sequence], care: int) -> Answers:
        answers = real.play(self.cluster(), some, care)
        self.real |= answers
        with self.file.open("a") as out:
            out.write(sequences.write(answers))
        return answers

    def differences(self, some: list[Sequence], care: int = 1) -> dict[Sequence, Difference]:
        in_rounds(partial(self.ask_kafka, care=care), (one for one in some if one not in self.real))
        unasked = (one for one in some if one not in self.model)
        self.model |= in_rounds(partial(model.play, self.weir, self.release), unasked)
        found = {one: first_difference(self.release, one, self.real[one], self.model[one]) for one in some}
        return {one: difference for one, difference in found.items() if difference}

    def confirm(self, some: list[Sequence]) -> dict[Sequence, Difference]:
        """A busy broker can be late with an answer, or run into a timeout that the sequence did not mean."""
        in_rounds(partial(self.ask_kafka, care=4), some)
        return self.differences(some)

    def shrink(self, found: dict[Sequence, Difference]) -> dict[Sequence, Difference]:
        """All at once, since a round with a restart takes as long for one sequence as for hundreds."""
        best = {difference.kind: (one, difference) for one, difference in found.items()}
        shrinking = list(best)[:MOST_TO_SHRINK]
        while shrinking:
            candidates = {kind: list(shorter(*best[kind])) for kind in shrinking}
            differing = self.differences([one for some in candidates.values() for one in some], care=2)
            shrinking = []
            for kind, some in candidates.items():
                if alike := [one for one in some if one in differing and differing[one].kind == kind]:
                    shortest = min(alike, key=lambda one: len(one.steps))
                    best[kind] = shortest, differing[shortest]
                    shrinking.append(kind)
        return dict(best.values())


def shorter(sequence: Sequence, difference: Difference) -> Iterator[Sequence]:
    """Without the events, or without a run of steps. Nothing after the difference is kept but events."""
    steps = sequence.steps[: difference.step + 1]
    later = tuple(filter(is_event, sequence.steps[difference.step + 1 :]))
    if sequence.events:
        yield Sequence(sequence.head, tuple(step for step in steps if not is_event(step)))
    for size in (8, 4, 2, 1):
        for first in range(0, len(steps) - 1, size):
            kept = steps[:first] + tuple(filter(is_event, steps[first:-1][:size])) + steps[:-1][first + size :]
            if len(kept) + 1 + len(later) < len(sequence.steps):
                yield Sequence(sequence.head, kept + steps[-1:] + later)


def representatives(answers: Answers) -> Answers:
    """Sequences that between them have each kind of step with each kind of answer, before and after each event."""
    seen: set[object] = set()
    chosen = {}
    for sequence, its in answers.items():
        kinds, event = set(), ""
        for step, answer in zip(sequence.steps, its, strict=True):
            event = step.split()[0] if is_event(step) or step == "wait" else event
            kinds.add((sequence.head.split()[0], event, *Difference.kind_of(step, answer)))
        if not kinds <= seen:
            seen |= kinds
            chosen[sequence] = its
    return chosen


def compare(comparison: Comparison, count: int, shrinks: bool, records: bool) -> bool:
    release = comparison.release
    directed = sequences.directed(release)
    drawn = list(directed)
    found = comparison.differences(drawn)
    for first, script in zip(range(0, count, ROUND), cycle(SCRIPTS)):
        some = [sequences.draw(seed, script, release) for seed in range(first, min(first + ROUND, count))]
        drawn += some
        found |= comparison.differences(some)
        print(f"{release}: {len(drawn)} sequences, {len(found)} differ", file=sys.stderr)
    at_first = len(found)
    if shrinks:
        found = comparison.confirm(list(found))
    counts = Counter(difference.kind for difference in found.values())
    longest_first = dict(sorted(found.items(), key=lambda item: -item[1].step))
    examples = {difference.kind: (one, difference) for one, difference in longest_first.items()}
    for one, difference in (comparison.shrink(longest_first) if shrinks else dict(examples.values())).items():
        print(f"\n{counts[difference.kind]} like this:\n{difference.story(one, comparison.real[one])}")
    distinct = list(dict.fromkeys(drawn))
    stated = [stated_differences(release, one, comparison.real[one], comparison.model[one]) for one in distinct]
    print(
        f"\nKafka {release}: {len(distinct) - len(found)} of {len(distinct)} different sequences agree, with "
        f"{sum(len(one.steps) for one in distinct)} steps. {at_first - len(found)} agreed only when asked again, "
        f"and {sum(map(bool, stated))} have a stated difference."
    )
    for reason, times in Counter(reason for some in stated for reason in some).items():
        print(f"{times:6}: {reason}")
    if records:
        chosen = {one: comparison.real[one] for one in directed}
        first_choice = representatives({one: comparison.real[one] for one in distinct})
        chosen |= representatives(dict(reversed(first_choice.items())))  # Later ones make many earlier ones needless.
        head = f"# What Apache Kafka {release} answered. `./dev conformance --record` writes this file.\n\n"
        (RECORDED / f"{release}.txt").write_text(head + sequences.write(chosen).rstrip() + "\n")
    return not found


def main() -> int:
    parser = argparse.ArgumentParser("./dev conformance", description=__doc__)
    parser.add_argument("weir", help=argparse.SUPPRESS)
    parser.add_argument("folder", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--release", choices=SEQUENCES, help="only this one")
    parser.add_argument("--sequences", type=int, help="how many, for each release")
    parser.add_argument("--quick", action="store_true", help="neither ask again about a difference nor shrink it")
    parser.add_argument("--record", action="store_true", help="write the tables that the tests read")
    asked = parser.parse_args()
    agrees = True
    for release in [asked.release] if asked.release else SEQUENCES:
        with ExitStack() as stack:
            comparison = Comparison(asked.weir, release, asked.folder, stack)
            agrees &= compare(comparison, asked.sequences or SEQUENCES[release], not asked.quick, asked.record)
    return 0 if agrees else 1


if __name__ == "__main__":
    sys.exit(main())
