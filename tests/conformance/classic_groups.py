"""A classic group. It has two members at most, since among more a real coordinator picks a new leader by chance."""

import asyncio
from collections.abc import Coroutine, Iterator
from dataclasses import dataclass, field
from random import Random
from typing import Any

from session import GROUP, LONG_TIMEOUT, SHORT_TIMEOUT, Session, error_of, verdict


@dataclass
class Member:
    instance: str | None
    id: str = ""
    former_id: str = "nobody"
    generation: int = 0
    followers: list[Any] = field(default_factory=list)

    def fields(self, former: int) -> dict[str, Any]:
        return {"member_id": self.former_id if former else self.id, "group_instance_id": self.instance}


class ClassicGroup(Session):
    """A step's `generation` is added to the member's own. An answer ends with the state that the group is then in."""

    async def configure(self, static: int, short_session: int = 0, short_rebalance: int = 0) -> None:
        """Bits 1 and 2 of `static` stand for members a and b. Only b's session can be short."""
        self.members = {"a": Member("a" if static & 1 else None), "b": Member("b" if static & 2 else None)}
        self.sessions = {"a": LONG_TIMEOUT, "b": SHORT_TIMEOUT if short_session else LONG_TIMEOUT}
        self.rebalance_timeout = SHORT_TIMEOUT if short_rebalance else LONG_TIMEOUT
        self.waiting: dict[str, asyncio.Task[str]] = {}

    async def begin(self) -> None:
        self.group = await self.key_of_broker_0(GROUP, self.name)
        await self.committed()

    def before_event(self) -> None:
        super().before_event()
        while self.waiting:
            self.waiting.popitem()[1].cancel()

    async def after_event(self) -> str:
        return await self.committed()  # Unlike a heartbeat, it is refused until the coordinator has loaded.

    async def ask(self, api: str, version: int, **fields: Any) -> Any:
        return await self.ask_coordinator(GROUP, self.group, api, version, group_id=self.group, **fields)

    async def after_step(self, answer: str) -> str:
        if self.waiting:
            await asyncio.wait(self.waiting.values(), timeout=self.patience)
            await self.committed(stable=1)  # A new group is described only once its entry is replicated.
        group = await self.ask_coordinator(
            GROUP,
            self.group,
            "describe_groups",
            5,
            lambda response: response.groups[0],
            groups=[self.group],
            include_authorized_operations=False,
        )
        done = sorted(who for who, task in self.waiting.items() if task.done())
        late = [f"{who}: {self.waiting.pop(who).result()}" for who in done]
        return "; ".join(filter(None, [answer, *late, f"{group.group_state} with {len(group.members)}"]))

    def start(self, who: str, request: Coroutine[None, None, str]) -> str:
        """A client closes its connection before it asks again."""
        if who in self.waiting:
            self.waiting[who].cancel()
        self.waiting[who] = asyncio.create_task(request)
        return ""

    async def restart(self, who: str) -> str:
        member = self.members[who]
        if member.instance and member.id:
            self.members[who] = Member(member.instance, former_id=member.id)
            if who in self.waiting:
                self.start(f"former {who}", asyncio.wait_for(self.waiting.pop(who), None))
        return ""

    async def join(self, who: str, protocols: str = "x", metadata: int = 0, former: int = 0) -> str:
        member = self.members[who]

        async def request() -> str:
            got = await self.ask(
                "join_group",
                9,
                session_timeout=self.sessions[who],
                rebalance_timeout=self.rebalance_timeout,
                protocol_type="test",
                protocols=[{"name": name, "metadata": f"{who}{metadata}{name}".encode()} for name in protocols],
                **member.fields(former),
            )
            if error_of(got) == "unknown_member_id" and not former:
                member.id, member.former_id = "", member.id
            if error_of(got) in ("none", "member_id_required"):
                member.id, member.generation, member.followers = got.member_id, max(0, got.generation_id), got.members
            role = "leads" if got.leader == got.member_id else "follows"
            seen = sorted(one.metadata.decode() for one in got.members)
            words = [f"generation {got.generation_id}", str(got.protocol_name), role, *seen]
            return verdict(got, " ".join(words + ["as assigned"] * got.skip_assignment))

        return self.start(who, request())

    async def sync(self, who: str, generation: int = 0, former: int = 0) -> str:
        member = self.members[who]

        async def request() -> str:
            shares = [
                {"member_id": one.member_id, "assignment": one.metadata + b"@%d" % member.generation}
                for one in member.followers
            ]
            got = await self.ask(
                "sync_group",
                4,
                generation_id=member.generation + generation,
                assignments=shares,
                **member.fields(former),
            )
            return verdict(got, f"assigned {got.assignment.decode() or 'nothing'}")

        return self.start(who, request())

    async def heartbeat(self, who: str, generation: int = 0, former: int = 0) -> str:
        member = self.members[who]
        return verdict(
            await self.ask("heartbeat", 4, generation_id=member.generation + generation, **member.fields(former))
        )

    async def leave(self, who: str, former: int = 0) -> str:
        got = await self.ask("leave_group", 4, members=[self.members[who].fields(former)])
        return verdict(got.members[0] if got.members else got)

    async def commit(self, who: str, offset: int, generation: int = 0, former: int = 0, version: int = 9) -> str:
        member = self.members[who]
        fields = member.fields(former) | {"generation_id_or_member_epoch": member.generation + generation}
        return await self.commit_offsets("offset_commit", version, [0], offset, **fields)

    async def transact(self, who: str, offset: int, generation: int = 0, former: int = 0) -> str:
        member = self.members[who]
        fields = member.fields(former) | {"generation_id": member.generation + generation}
        return await self.commit_in_transaction([0], offset, **fields)

    async def commit_outside(self, offset: int) -> str:
        return await self.commit_offsets("offset_commit", 9, [0], offset, member_id="")

    async def delete(self) -> str:
        got = await self.ask_coordinator(
            GROUP, self.group, "delete_groups", 2, lambda response: response.results[0], groups_names=[self.group]
        )
        return verdict(got)


def draw(random: Random, events: list[str]) -> Iterator[str]:
    static = random.choice([0, 0, 1, 2, 3])
    short = "" if events else random.choices(["", " short_session=1", " short_rebalance=1"], [4, 1, 1])[0]
    yield f"static={static}{short}"
    stages = ["wait"] if short else events
    opening = ["join a", "join a", "sync a", "join b", "join b", "join a", "sync b", "sync a"]
    yield from opening[: random.choice([0, 2, 3, 5, 6, 7, 8, 8, 8])]
    for event in [*stages, "committed"]:
        for _ in range(random.randint(1, 14 // (1 + len(stages)))):
            who, other = random.sample("ab", 2)
            former = " former=1" if random.random() < 0.1 else ""
            wrong = random.choices(["", " generation=-1", " generation=1"], [10, 2, 1])[0] + former
            choices = {
                f"join {who}{former}": 6,
                f"join {who} {random.choice(['x', 'xy', 'y'])} metadata={random.randint(0, 1)}": 2,
                f"join {who};join {other};sync {who};sync {other}": 1,
                f"sync {who}{wrong}": 5,
                f"heartbeat {who}{wrong}": 3,
                f"commit {who} offset={random.randrange(99)} version={random.choice([8, 9])}{wrong}": 4,
                f"transact {who} offset={random.randrange(99)}{wrong}": 1.5,
                f"commit_outside offset={random.randrange(99)}": 1,
                f"leave {who}{former}": 2,
                f"restart {who};join {who}": 2 if static else 0,
                "committed": 1,
                "delete": 0.5,
            }
            yield from random.choices(list(choices), list(choices.values()))[0].split(";")
        yield event
