"""A group under KIP-848. The assignors differ, so an answer says how many partitions a member has, not which."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import timedelta
from random import Random
from typing import Any

from session import GROUP, LONG_TIMEOUT, SHORT_TIMEOUT, Session, error_of, verdict

UNCHANGED: dict[str, Any] = {
    "rebalance_timeout": timedelta(milliseconds=-1),
    "subscribed_topic_names": None,
    "topic_partitions": None,
}


@dataclass
class Member:
    id: str
    instance: str | None
    epoch: int = 0
    assigned: list[Any] = field(default_factory=list)
    owned: list[Any] = field(default_factory=list)  # What it has last told the coordinator.


def partitions_in(topics: list[Any]) -> list[int]:
    return [partition for topic in topics for partition in topic["partitions"]]


class ConsumerGroup(Session):
    """A step's `epoch` is added to the member's own."""

    async def configure(self, static: int, short_rebalance: int = 0) -> None:
        self.members = {"a": Member("a", "a" if static & 1 else None), "b": Member("b", "b" if static & 2 else None)}
        self.former = dict(self.members)
        self.rebalance_timeout = SHORT_TIMEOUT if short_rebalance else LONG_TIMEOUT

    async def begin(self) -> None:
        self.group = await self.key_of_broker_0(GROUP, self.name)

    async def beat(self, member: Member, epoch: int, **fields: Any) -> str:
        if epoch == 0:
            fields = {"rebalance_timeout": self.rebalance_timeout, "subscribed_topic_names": [self.topic]}
            fields["topic_partitions"] = []
        got = await self.ask_coordinator(
            GROUP,
            self.group,
            "consumer_group_heartbeat",
            1,
            group_id=self.group,
            member_id=member.id,
            instance_id=member.instance,
            member_epoch=epoch,
            **(UNCHANGED | fields),
        )
        if error_of(got) != "none":
            return verdict(got)
        member.epoch = got.member_epoch if got.member_epoch > 0 else member.epoch
        member.owned = fields.get("topic_partitions", member.owned)
        if got.assignment is None or epoch < 0:
            return f"epoch {got.member_epoch}"
        topics = got.assignment.topic_partitions
        member.assigned = [{"topic_id": one.topic_id, "partitions": list(one.partitions)} for one in topics]
        return f"epoch {got.member_epoch}, assigned {len(partitions_in(member.assigned))}"

    def member(self, who: str, former: int) -> Member:
        return (self.former if former else self.members)[who]

    async def join(self, who: str) -> str:
        return await self.beat(self.members[who], 0)

    async def heartbeat(self, who: str, epoch: int = 0, former: int = 0) -> str:
        member = self.member(who, former)
        return await self.beat(member, max(1, member.epoch + epoch))

    async def acknowledge(self, who: str, epoch: int = 0, former: int = 0) -> str:
        member = self.member(who, former)
        return await self.beat(member, max(1, member.epoch + epoch), topic_partitions=member.assigned)

    async def leave(self, who: str, former: int = 0) -> str:
        return await self.beat(self.member(who, former), -1)

    async def restart(self, who: str, leaves: int) -> str:
        """A dynamic member always leaves, so that the group has no more than two."""
        old = self.former[who] = self.members[who]
        self.members[who] = Member(old.id + "'", old.instance)
        return await self.beat(old, -2 if old.instance else -1) if leaves or not old.instance else ""

    async def commit(self, who: str, offset: int, epoch: int = 0, former: int = 0, both: int = 0) -> str:
        member = self.member(who, former)
        fields = {"member_id": member.id, "generation_id_or_member_epoch": max(0, member.epoch + epoch)}
        partitions = [0, 1] if both else partitions_in(member.owned) or [0, 1]
        return await self.commit_offsets("offset_commit", 9, partitions, offset, **fields)

    async def transact(self, who: str, offset: int, epoch: int = 0, former: int = 0) -> str:
        member = self.member(who, former)
        fields = {"member_id": member.id, "generation_id": max(0, member.epoch + epoch)}
        return await self.commit_in_transaction(partitions_in(member.owned) or [0, 1], offset, **fields)

    async def commit_outside(self, offset: int) -> str:
        return await self.commit_offsets("offset_commit", 9, [0, 1], offset, member_id="")

    async def positions(self, who: str, epoch: int = 0, former: int = 0) -> str:
        member = self.member(who, former)
        offsets = await self.committed_offsets(1, member_id=member.id, member_epoch=max(0, member.epoch + epoch))
        return " ".join(sorted(offsets))

    async def committed(self, stable: int = 0) -> str:
        return " ".join(sorted(await self.committed_offsets(stable)))


def draw(random: Random, events: list[str]) -> Iterator[str]:
    is_short = not events and random.random() < 0.2
    yield f"static={random.choice([0, 0, 1, 2, 3])} short_rebalance={is_short:d}"
    stages = ["wait"] if is_short else events
    opening = ["join a", "acknowledge a", "join b", "heartbeat a", "acknowledge a", "heartbeat b", "acknowledge b"]
    yield from opening[: random.randint(0, len(opening))]
    for event in [*stages, "committed"]:
        for _ in range(random.randint(1, 18 // (1 + len(stages)))):
            who = random.choice("ab")
            former = " former=1" if random.random() < 0.1 else ""
            wrong = random.choices(["", " epoch=-1", " epoch=-2", " epoch=1"], [12, 3, 1, 1])[0] + former
            choices = {
                f"join {who}": 3,
                f"heartbeat {who}{wrong}": 4,
                f"acknowledge {who}{wrong}": 6,
                f"commit {who} offset={random.randrange(99)} both={random.randint(0, 1)}{wrong}": 5,
                f"transact {who} offset={random.randrange(99)}{wrong}": 1.5,
                f"commit_outside offset={random.randrange(99)}": 1,
                f"positions {who}{wrong}": 1,
                f"leave {who}{former}": 1,
                f"restart {who} leaves={random.choice([0, 1, 1])};join {who}": 2,
            }
            yield from random.choices(list(choices), list(choices.values()))[0].split(";")
        yield event
