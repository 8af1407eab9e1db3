"""One UDP socket, which decodes what arrives and passes it to the right connection."""

import asyncio
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from noughts_client import packets
from noughts_client.errors import Malformed
from noughts_client.packets import Kind, Plain, Sealed

from . import describe
from .audit import Audit, Breach
from .log import Log

# A host and a port, and for IPv6 two more numbers.
Address = tuple[Any, ...]

_LARGEST_UDP_DATAGRAM = 65535


@dataclass(frozen=True)
class Received:
    packet: Plain | Sealed
    source: Address
    socket: "Socket"
    at: float

    @property
    def kind(self) -> Kind:
        return self.packet.kind if isinstance(self.packet, Plain) else Kind.SEALED

    @property
    def body(self) -> bytes:
        return self.packet.body if isinstance(self.packet, Plain) else self.packet.ciphertext


class Socket:
    def __init__(self, address: Address, audit: Audit) -> None:
        self.address = address
        self.received: Log[Received] = Log()
        self.handlers: dict[int, Callable[[Received], None]] = {}
        # Why the latest datagram that is not in `received` was left out.
        self.last_unreadable: str | None = None
        self._audit = audit
        self.open()

    def open(self) -> None:
        """Start listening. After `close`, this takes the same port again."""
        family = socket.AF_INET6 if ":" in self.address[0] else socket.AF_INET
        self._socket = socket.socket(family, socket.SOCK_DGRAM)
        try:
            self._socket.bind(self.address)
        except OSError:
            self._socket.close()
            raise
        self._socket.setblocking(False)
        self.address = self._socket.getsockname()
        asyncio.get_running_loop().add_reader(self._socket, self._read)

    def close(self) -> None:
        if self._socket.fileno() >= 0:
            asyncio.get_running_loop().remove_reader(self._socket)
            self._socket.close()

    def send(self, datagram: bytes, address: Address) -> None:
        # The transport counts a socket's error as the loss of one datagram.
        with suppress(OSError):
            self._socket.sendto(datagram, address)

    def describe_silence(self) -> str:
        """What a check got, when nothing that it could use has come."""
        return f"only {self.last_unreadable}" if self.last_unreadable else "nothing"

    def _read(self) -> None:
        try:
            datagram, source = self._socket.recvfrom(_LARGEST_UDP_DATAGRAM)
        except OSError:
            return
        try:
            packet = packets.decode(datagram)
        except Malformed as error:
            self.last_unreadable = f"a malformed datagram ({error}): {describe.data(datagram)}"
            is_too_long = len(datagram) > packets.MAX_DATAGRAM
            breach = Breach.DATAGRAM_SIZE if is_too_long else Breach.LAYOUT
            self._audit.note(breach, self.last_unreadable)
            return
        if self.received.is_full:
            return
        received = Received(packet, source, self, time.monotonic())
        self.received.add(received)
        if handler := self.handlers.get(packet.id):
            handler(received)
