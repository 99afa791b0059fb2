"""Requests to a cluster, real or modelled. kio makes the bytes, so none of Weir's own codec is trusted."""

import asyncio
import dataclasses
import io
import typing
from collections import defaultdict
from functools import cache
from typing import Any

from kio.index import load_entity_schema
from kio.serial import entity_reader, entity_writer
from kio.static.constants import EntityType

Link = tuple[asyncio.StreamReader, asyncio.StreamWriter]


@cache
def nested_types(schema: Any) -> dict[str, Any]:
    hints = typing.get_type_hints(schema)
    found = {}
    for field in dataclasses.fields(schema):
        hint = hints[field.name]
        while typing.get_args(hint):
            hint = typing.get_args(hint)[0]
        found[field.name] = hint
    return found


def build(schema: Any, value: Any) -> Any:
    """Turns dictionaries and lists into the schema's own classes."""
    if isinstance(value, list):
        return tuple(build(schema, item) for item in value)
    if isinstance(value, dict):
        return schema(**{name: build(nested_types(schema)[name], item) for name, item in value.items()})
    return value


def encode(api: str, version: int, fields: dict[str, Any]) -> bytes:
    schema: Any = load_entity_schema(api, version, EntityType.request)
    header = schema.__header_schema__(
        request_api_key=schema.__api_key__, request_api_version=version, correlation_id=0, client_id="conformance"
    )
    out = io.BytesIO()
    entity_writer(type(header))(out, header)
    entity_writer(schema)(out, build(schema, fields))
    return out.tell().to_bytes(4) + out.getvalue()


def decode(api: str, version: int, frame: bytes) -> Any:
    schema: Any = load_entity_schema(api, version, EntityType.response)
    _, size = entity_reader(schema.__header_schema__)(frame, 0)
    return entity_reader(schema)(frame, size)[0]


class Wire:
    """Each request has a connection to itself while it waits, since a JoinGroup would hold up those behind it."""

    def __init__(self, addresses: list[tuple[str, int]]) -> None:
        self.addresses = addresses
        self.idle: dict[int, list[Link]] = defaultdict(list)

    async def ask(self, broker: int, api: str, version: int, /, **fields: Any) -> Any:
        idle = self.idle[broker]
        reader, writer = link = idle.pop() if idle else await asyncio.open_connection(*self.addresses[broker])
        try:
            writer.write(encode(api, version, fields))
            frame = await reader.readexactly(int.from_bytes(await reader.readexactly(4)))
        except BaseException:
            writer.close()
            raise
        idle.append(link)
        return decode(api, version, frame)

    def close(self) -> None:
        while self.idle:
            for _, writer in self.idle.popitem()[1]:
                writer.close()
