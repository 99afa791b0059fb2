"""The model gives the answers that real brokers gave."""

import os
from functools import partial

import pytest
import sequences
from compare import RECORDED, SEQUENCES, in_rounds, shorter
from differences import Difference, first_difference
from sequences import Sequence

import model


def recorded(release):
    return sequences.read((RECORDED / f"{release}.txt").read_text())


def stories(release, of_kafka, *flags):
    of_model = in_rounds(partial(model.play, os.environ["WEIR"], release, flags=flags), of_kafka)
    found = {one: first_difference(release, one, of_kafka[one], of_model[one]) for one in of_kafka}
    return [difference.story(one, of_kafka[one]) for one, difference in found.items() if difference]


@pytest.mark.parametrize("release", SEQUENCES)
def test_the_model_answers_as_kafka_did(release):
    of_kafka = recorded(release)
    assert len(of_kafka) > 100
    assert "\n\n".join(stories(release, of_kafka)) == ""


@pytest.mark.parametrize("rule", ["has.snapshot-forgets-batches=false", "unknown.producer.sequence=zero"])
def test_a_model_that_is_safer_than_kafka_is_caught(rule):
    with_restart = {one: its for one, its in recorded("4.4.0").items() if "log" in one.head and len(one.events) == 2}
    assert any("OUT_OF_ORDER_SEQUENCE_NUMBER" in story for story in stories("4.4.0", with_restart, f"--set={rule}"))


def test_a_shorter_sequence_keeps_the_step_that_differs_and_all_events_or_none():
    whole = Sequence("log", ("one", "kill 0", "two", "differs", "three", "start 0"))
    assert {one.steps for one in shorter(whole, Difference(3, (), ""))} == {
        ("one", "two", "differs"),
        ("kill 0", "differs", "start 0"),
        ("kill 0", "two", "differs", "start 0"),
        ("one", "kill 0", "differs", "start 0"),
        ("one", "kill 0", "two", "differs", "start 0"),
    }
