"""The report and frames inside a sealed packet (transport.md, section 4)."""

import struct
from collections.abc import Iterable
from dataclasses import astuple, dataclass
from enum import IntEnum

from .errors import Malformed

MAX_MESSAGE = 1100

_REPORT = struct.Struct(">IIHB")
_FRAME_HEADER = struct.Struct(">BH")
REPORT_SIZE = _REPORT.size


class Type(IntEnum):
    MESSAGE = 1
    PING = 2
    GOODBYE = 3
    CHALLENGE = 4
    RESPONSE = 5


_LENGTHS: dict[int, tuple[int, int]] = {
    Type.MESSAGE: (4, 4 + MAX_MESSAGE),
    Type.PING: (1, 1),
    Type.GOODBYE: (0, 64),
    Type.CHALLENGE: (8, 8),
    Type.RESPONSE: (8, 8),
}


@dataclass(frozen=True)
class Report:
    delivered: int
    largest: int
    held: int = 65535
    loss: int = 25


@dataclass(frozen=True)
class Frame:
    type: Type
    body: bytes

    def encode(self) -> bytes:
        return _FRAME_HEADER.pack(self.type, len(self.body)) + self.body


PING = Frame(Type.PING, b"\0")


def message_frame(sequence: int, message: bytes) -> Frame:
    return Frame(Type.MESSAGE, sequence.to_bytes(4) + message)


def split_message(frame: Frame) -> tuple[int, bytes]:
    return int.from_bytes(frame.body[:4]), frame.body[4:]


def encode(report: Report, frames: Iterable[Frame]) -> bytes:
    return _REPORT.pack(*astuple(report)) + b"".join(frame.encode() for frame in frames)


def decode(plaintext: bytes) -> tuple[Report, list[Frame]]:
    """Return the report and the frames of known types."""
    if len(plaintext) < REPORT_SIZE:
        raise Malformed("short report")
    frames = []
    rest = plaintext[REPORT_SIZE:]
    while rest:
        if len(rest) < _FRAME_HEADER.size:
            raise Malformed("short frame header")
        type, length = _FRAME_HEADER.unpack_from(rest)
        end = _FRAME_HEADER.size + length
        if len(rest) < end:
            raise Malformed("short frame")
        if type in _LENGTHS:
            least, most = _LENGTHS[type]
            if not least <= length <= most:
                raise Malformed("wrong frame length")
            frames.append(Frame(Type(type), rest[_FRAME_HEADER.size : end]))
        rest = rest[end:]
    return Report(*_REPORT.unpack_from(plaintext)), frames
