"""Datagrams (transport.md, section 2)."""

import struct
import zlib
from dataclasses import dataclass
from enum import IntEnum

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305

from .errors import Malformed
from .noise import nonce

MAGIC = b"noughts"
VERSION = 1
MAX_DATAGRAM = 1200
COOKIE_SIZE = 20

_HEADER = struct.Struct(">BQ")
_SEALED_HEADER = struct.Struct(">BQI")
_CRC_SIZE = 4
_SEALED_OVERHEAD = _SEALED_HEADER.size + 16
_MIN_HELLO = 128
MAX_PLAINTEXT = MAX_DATAGRAM - _SEALED_OVERHEAD


class Kind(IntEnum):
    HELLO = 1
    COOKIE = 2
    WELCOME = 3
    FINISH = 4
    WRONG_VERSION = 5
    BUSY = 6
    UNKNOWN = 7
    SEALED = 8


_LENGTHS: dict[int, tuple[int, int]] = {
    Kind.HELLO: (_MIN_HELLO, MAX_DATAGRAM),
    Kind.COOKIE: (33, 33),
    Kind.WELCOME: (109, 109),
    Kind.FINISH: (77, 77),
    Kind.WRONG_VERSION: (17, 17),
    Kind.BUSY: (13, 13),
    Kind.UNKNOWN: (13, 13),
    Kind.SEALED: (_SEALED_OVERHEAD, MAX_DATAGRAM),
}


@dataclass(frozen=True)
class Plain:
    kind: Kind
    id: int
    body: bytes

    def encode(self) -> bytes:
        packet = _HEADER.pack(self.kind, self.id) + self.body
        return packet + _crc(packet)


@dataclass(frozen=True)
class Sealed:
    id: int
    number: int
    ciphertext: bytes

    def open(self, key: bytes) -> bytes:
        """Return the plaintext, or raise Malformed if the packet is not authentic."""
        header = _SEALED_HEADER.pack(Kind.SEALED, self.id, self.number)
        try:
            return ChaCha20Poly1305(key).decrypt(nonce(self.number), self.ciphertext, header)
        except InvalidTag:
            raise Malformed("wrong tag") from None


def hello(id: int, ephemeral: bytes, cookie: bytes, version: int = VERSION) -> Plain:
    body = version.to_bytes(2) + ephemeral + cookie
    return Plain(Kind.HELLO, id, body.ljust(_MIN_HELLO - _HEADER.size - _CRC_SIZE, b"\0"))


def seal(key: bytes, id: int, number: int, plaintext: bytes) -> bytes:
    header = _SEALED_HEADER.pack(Kind.SEALED, id, number)
    return header + ChaCha20Poly1305(key).encrypt(nonce(number), plaintext, header)


def decode(datagram: bytes) -> Plain | Sealed:
    if not datagram or datagram[0] not in _LENGTHS:
        raise Malformed("unknown kind")
    least, most = _LENGTHS[datagram[0]]
    if not least <= len(datagram) <= most:
        raise Malformed("wrong length")
    if datagram[0] == Kind.SEALED:
        _, id, number = _SEALED_HEADER.unpack_from(datagram)
        return Sealed(id, number, datagram[_SEALED_HEADER.size :])
    packet, crc = datagram[:-_CRC_SIZE], datagram[-_CRC_SIZE:]
    if crc != _crc(packet):
        raise Malformed("wrong CRC")
    kind, id = _HEADER.unpack_from(packet)
    return Plain(Kind(kind), id, packet[_HEADER.size :])


def _crc(packet: bytes) -> bytes:
    return zlib.crc32(MAGIC + packet).to_bytes(_CRC_SIZE)
