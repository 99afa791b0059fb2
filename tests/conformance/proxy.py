"""Stands between a producer and one broker, and holds up what a slow network would. It changes no byte."""

import asyncio
from contextlib import suppress

PRODUCE = b"\0\0"


async def read_frame(reader: asyncio.StreamReader) -> bytes:
    head = await reader.readexactly(4)
    return head + await reader.readexactly(int.from_bytes(head))


class Proxy:
    def __init__(self, broker: tuple[str, int]) -> None:
        self.broker = broker
        self.batches_seen = 0
        self.batches_allowed = float("inf")  # Produce requests beyond so many wait.
        self.passes_answers = True
        self.connections: list[asyncio.Task[None]] = []
        self.writers: list[asyncio.StreamWriter] = []

    def accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self.connections.append(asyncio.create_task(self.relay(reader, writer)))

    def cut(self) -> None:
        """What was held up is lost, and new connections work."""
        while self.connections:
            self.connections.pop().cancel()
        while self.writers:  # At once, since a cancelled task may yet write.
            self.writers.pop().transport.abort()
        self.batches_allowed, self.passes_answers = float("inf"), True

    async def relay(self, from_client: asyncio.StreamReader, to_client: asyncio.StreamWriter) -> None:
        held: asyncio.Queue[tuple[int, bytes]] = asyncio.Queue()

        async def take_requests() -> None:
            while frame := await read_frame(from_client):
                self.batches_seen += (is_batch := frame[4:6] == PRODUCE)
                held.put_nowait((self.batches_seen if is_batch else 0, frame))

        async def pass_requests() -> None:
            while True:
                number, frame = await held.get()
                while number > self.batches_allowed:
                    await asyncio.sleep(0.01)
                to_broker.write(frame)

        async def pass_answers() -> None:
            while frame := await read_frame(from_broker):
                while not self.passes_answers:
                    await asyncio.sleep(0.01)
                to_client.write(frame)

        writers = [to_client]
        try:
            with suppress(OSError, ExceptionGroup):  # Either end may hang up.
                from_broker, to_broker = await asyncio.open_connection(*self.broker)
                writers.append(to_broker)
                self.writers += writers
                async with asyncio.TaskGroup() as tasks:
                    for part in (take_requests, pass_requests, pass_answers):
                        tasks.create_task(part())
        finally:
            for writer in writers:
                writer.close()
