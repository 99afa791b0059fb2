"""Where the model's answers may differ from Kafka's, and the first place where they do otherwise."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from sequences import ARROW, Sequence


@dataclass(frozen=True)
class Stated:
    reason: str
    step: str  # A pattern for the release, the family and the step. The next two are for the answers.
    of_kafka: str
    of_model: str
    parts_ways: bool = False  # The two are then in different states, so the rest is not compared.


NOT_IN_TRANSACTION = "TRANSACTION_ABORTABLE|INVALID_TXN_STATE"
EPOCH_NOT_GIVEN = "during a transaction, 3.x takes a write under a later epoch than it has given, and cannot end it"
OLD_COORDINATOR = "3.x has the former group coordinator, which differs about groups and members that do not exist yet"
STATED = [
    Stated(
        "Kafka verifies several producers' writes in one request, and refuses all with the error that suits the first",
        r"\S+ transactions send(_offset)? .*",
        NOT_IN_TRANSACTION,
        NOT_IN_TRANSACTION,
    ),
    Stated(
        "asked for the greatest timestamp, Kafka names a record even if it has been deleted",
        r"\S+ log list_offset time=-3.*",
        r"offset \d+ in epoch \d+",
        "offset -1 in epoch -1",
    ),
    Stated(
        EPOCH_NOT_GIVEN,
        r"3\S+ transactions send(_offset)? .* epoch=1.*",
        r"ok|offset \d+|OUT_OF_ORDER_SEQUENCE_NUMBER",
        "INVALID_PRODUCER_EPOCH",
        parts_ways=True,
    ),
    Stated(EPOCH_NOT_GIVEN, r"3\S+ transactions end .*", "ok, again CONCURRENT.*", "ok, again ok", parts_ways=True),
    Stated(OLD_COORDINATOR, r"3\S+ classic commit .*", "ILLEGAL_GENERATION; Dead.*", "GROUP_ID_NOT_FOUND; Dead.*"),
    Stated(OLD_COORDINATOR, r"3\S+ classic transact .*", "UNKNOWN_MEMBER_ID; Empty.*", ".*Dead.*", parts_ways=True),
    Stated(
        OLD_COORDINATOR, r"3\S+ classic leave .*", "ok; (Stable|Completing).*", "ok; .*Preparing.*", parts_ways=True
    ),
]


@dataclass(frozen=True)
class Difference:
    step: int
    kind: tuple[str, ...]
    of_model: str

    @staticmethod
    def kind_of(step: str, answer: str) -> tuple[str, str]:
        return step.split()[0], re.sub(r" ?\[.*|-?\d+|\b[ab]\b|\b[ab]\d[xy]", "", answer)

    def story(self, sequence: Sequence, of_kafka: list[str]) -> str:
        told = Sequence(sequence.head, sequence.steps[: self.step + 1]).text(of_kafka[: self.step + 1])
        return f"{told}\n{'but Weir':>{len(sequence.steps[self.step])}}{ARROW}{self.of_model}"


def unequal(
    release: str, sequence: Sequence, of_kafka: list[str], of_model: list[str]
) -> Iterator[tuple[int, Stated | None]]:
    """Each such step, with its entry if it is a stated difference."""
    for index, (step, real, modelled) in enumerate(zip(sequence.steps, of_kafka, of_model, strict=True)):
        if real != modelled:
            texts = f"{release} {sequence.head.split()[0]} {step}", real, modelled
            fits = (one for one in STATED if all(map(re.fullmatch, (one.step, one.of_kafka, one.of_model), texts)))
            yield index, (stated := next(fits, None))
            if stated and stated.parts_ways:
                return


def stated_differences(release: str, sequence: Sequence, of_kafka: list[str], of_model: list[str]) -> set[str]:
    return {stated.reason for _, stated in unequal(release, sequence, of_kafka, of_model) if stated}


def first_difference(release: str, sequence: Sequence, of_kafka: list[str], of_model: list[str]) -> Difference | None:
    for index, stated in unequal(release, sequence, of_kafka, of_model):
        if stated is None:
            verb, real = Difference.kind_of(sequence.steps[index], of_kafka[index])
            kind = sequence.head.split()[0], verb, real, Difference.kind_of(verb, of_model[index])[1]
            return Difference(index, kind, of_model[index])
    return None
