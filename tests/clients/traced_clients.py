"""The programs that the rows and the benchmark of `weir run` use."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import kafka_clients
import zerobus_rows
from kafka_rows import KCAT_CONSUMER, KCAT_PRODUCER


@dataclass(frozen=True)
class Programs:
    client: str
    install: Callable[[Path], object]
    words: Callable[[Path], list[str]]  # The protocol, and the options that name the programs.


def on_kafka(client: str, roles: tuple[str, ...] = ("producer", "consumer")) -> Programs:
    def option(role: str, folder: Path) -> list[str]:
        if client != kafka_clients.KCAT:
            return [f"--{role}", kafka_clients.command(client, folder, role + " {address} {topic}")]
        safe = " -X enable.idempotence=true -X max.in.flight=1"
        return (KCAT_PRODUCER + safe if role == "producer" else KCAT_CONSUMER + " {topic}").split(" ", 1)

    def words(folder: Path) -> list[str]:
        return ["kafka", *(word for role in roles for word in option(role, folder))]

    return Programs(client, partial(kafka_clients.install, client), words)


def on_zerobus(sdk: str, program: str = zerobus_rows.example("producer")) -> Programs:
    install = partial(zerobus_rows.install, sdk)
    return Programs(sdk, install, lambda folder: ["zerobus", "--producer", install(folder) + program])
