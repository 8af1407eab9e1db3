"""Packets and messages in the specification's words, for the lines of a failure."""

from dataclasses import is_dataclass
from enum import Enum

from noughts_client import farewells
from noughts_client.cluster import Address
from noughts_client.errors import Malformed
from noughts_client.packets import Plain, Sealed
from noughts_client.plaintext import Frame, Type, split_message

_MOST_BYTES = 24


def data(raw: bytes) -> str:
    more = " ..." if len(raw) > _MOST_BYTES else ""
    return f"{len(raw)} bytes [{raw[:_MOST_BYTES].hex(' ')}{more}]"


def name(member: Enum) -> str:
    """Turn `WRONG_VERSION` into `WrongVersion`."""
    return member.name.title().replace("_", "")


def packet(decoded: Plain | Sealed) -> str:
    return "a sealed packet" if isinstance(decoded, Sealed) else name(decoded.kind)


def frames(held: list[Frame]) -> str:
    words = [
        f"Message {split_message(frame)[0]}" if frame.type is Type.MESSAGE else name(frame.type)
        for frame in held
    ]
    return ", ".join(words) or "a bare report"


def message(value: object) -> str:
    """Describe a message, or one of its fields."""
    if isinstance(value, bytes):
        return data(value)
    if isinstance(value, Enum):
        return value.name.lower()
    if isinstance(value, list):
        return f"[{', '.join(map(message, value))}]"
    if isinstance(value, Address):
        return str(value)
    if is_dataclass(value):
        return pattern(type(value), vars(value))
    return "nothing" if value is None else repr(value)


def pattern(kind: type, fields: dict[str, object]) -> str:
    """Describe a message of which only some fields matter."""
    inside = ", ".join(f"{field}={message(value)}" for field, value in fields.items())
    return f"{kind.__name__}({inside})" if inside else kind.__name__


def goodbye(reason: bytes) -> str:
    if not reason:
        return "a Goodbye with an empty reason"
    try:
        farewell = farewells.MESSAGES.decode(reason)
    except Malformed:
        farewell = None
    return f"the farewell {message(farewell or reason)}"
