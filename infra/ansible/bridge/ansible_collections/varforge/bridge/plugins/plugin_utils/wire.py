"""Python values as JSON, without loss. lib/formats/wire.ts is the other side."""

from __future__ import annotations

import base64
import datetime
import functools
from collections.abc import Callable, Iterator, Mapping, MappingView, Sequence
from collections.abc import Set as AbstractSet
from typing import Any

from ansible.parsing.vault import EncryptedString, VaultHelper
from ansible.template import Templar, is_trusted_as_template, trust_as_template

from .variables import View, read_slot, slot_of, stand_in

LARGEST_EXACT_INT = 2**53 - 1
MICROSECOND = datetime.timedelta(microseconds=1)
HANDED_OVER: list[Any] = []


@functools.cache
def _omit() -> Any:
    """Only a template is given the object, so one hands it to a list of ours."""
    Templar().evaluate_expression(trust_as_template("omit | varforge.bridge.hand_over"))
    return HANDED_OVER.pop()


def encode(value: Any) -> Any:
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, (str, EncryptedString)):
        return _encode_text(value)
    if isinstance(value, int):
        return int(value) if abs(value) <= LARGEST_EXACT_INT else {"int": str(int(value))}
    if isinstance(value, float):
        return {"float": repr(float(value))}
    if isinstance(value, (bytes, bytearray)):
        return {"bytes": base64.b64encode(value).decode()}
    if isinstance(value, Mapping):
        return {"dict": [[_encode_key(key), encode(member)] for key, member in value.items()]}
    if isinstance(value, tuple):
        return {"tuple": [encode(member) for member in value]}
    if isinstance(value, (Sequence, Iterator, MappingView)):
        return [encode(member) for member in value]  # type: ignore[union-attr]
    if isinstance(value, AbstractSet):
        return {"set": [_encode_key(member) for member in value]}
    return _encode_time(value) or ({"omit": True} if value is _omit() else {"object": type(value).__name__})


def _encode_text(text: Any) -> Any:
    slot = slot_of(text)
    if slot is not None:
        return encode(read_slot(slot))
    ciphertext = VaultHelper.get_ciphertext(text, with_tags=False)
    if ciphertext:
        return {"vault": ciphertext}
    return {"template": str(text)} if "{" in text and is_trusted_as_template(text) else text


def _encode_key(key: Any) -> Any:
    return key if isinstance(key, str) else encode(key)


def _encode_time(value: Any) -> dict[str, Any] | None:
    if isinstance(value, datetime.datetime):
        offset = value.utcoffset()
        zone = [] if offset is None else [int(offset.total_seconds())]
        return {"datetime": [*value.timetuple()[:6], value.microsecond, *zone]}
    if isinstance(value, datetime.date):
        return {"date": [value.year, value.month, value.day]}
    if isinstance(value, datetime.time) and value.tzinfo is None:
        return {"time": [value.hour, value.minute, value.second, value.microsecond]}
    if isinstance(value, datetime.timedelta):
        return {"timedelta": str(value // MICROSECOND)}
    return None


def _decode_datetime(fields: list[int]) -> datetime.datetime:
    year, month, day, hour, minute, second, microsecond, *offset = fields
    zone = datetime.timezone(datetime.timedelta(seconds=offset[0])) if offset else None
    return datetime.datetime(year, month, day, hour, minute, second, microsecond, zone)


DECODERS: dict[str, Callable[[Any], Any]] = {
    "int": int,
    "float": float,
    "bytes": base64.b64decode,
    "dict": lambda entries: dict(decode(entries)),
    "tuple": lambda members: tuple(decode(members)),
    "set": lambda members: set(decode(members)),
    "datetime": _decode_datetime,
    "date": lambda fields: datetime.date(*fields),
    "time": lambda fields: datetime.time(*fields),
    "timedelta": lambda count: int(count) * MICROSECOND,
    "template": trust_as_template,
    "vault": lambda ciphertext: EncryptedString(ciphertext=ciphertext),
    "omit": lambda _: _omit(),
    "view": View,
    "slot": stand_in,
}


def decode(wire: Any) -> Any:
    if isinstance(wire, list):
        return [decode(member) for member in wire]
    if isinstance(wire, dict):
        ((kind, content),) = wire.items()
        return DECODERS[kind](content)
    return wire
