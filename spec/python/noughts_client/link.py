"""One connection after another to one server (transport.md, sections 3 and 7).

A *route* is the caller's number for one of the server's addresses.
"""

import secrets
from contextlib import suppress
from dataclasses import dataclass

from . import noise, packets
from .connection import Connection
from .errors import Malformed
from .handshake import Handshake
from .packets import Kind, Plain, Sealed


@dataclass(frozen=True)
class Connected:
    """A new connection is Live, and nothing sent before carries over."""


@dataclass(frozen=True)
class Delivered:
    message: bytes


@dataclass(frozen=True)
class Silent:
    pass


@dataclass(frozen=True)
class Heard:
    pass


@dataclass(frozen=True)
class Closed:
    reason: bytes


Event = Connected | Delivered | Silent | Heard | Closed


class Link:
    def __init__(self, static: bytes, server_key: bytes | None) -> None:
        self._static = static
        self._server_key = server_key
        self._handshake: Handshake | None = None
        self._connection: Connection | None = None
        self._route: int | None = None
        self._silent = False

    @property
    def idle(self) -> bool:
        return self._connection is None and self._handshake is None

    def dial(self, at: float) -> None:
        ephemeral = secrets.token_bytes(noise.KEY_SIZE)
        id = secrets.randbits(64)
        self._handshake = Handshake(id, self._static, ephemeral, self._server_key, at)

    def send(self, message: bytes) -> None:
        if self._connection:
            self._connection.send(message)

    def close(self, reason: bytes) -> None:
        self._handshake = None
        if self._connection:
            self._connection.close(reason)

    def receive(self, datagram: bytes, route: int, now: float) -> list[Event]:
        """Take any datagram. Raises Incompatible if the server is not one to talk to."""
        with suppress(Malformed):
            packet = packets.decode(datagram)
            if isinstance(packet, Sealed):
                return self._receive_sealed(packet, now)
            self._receive_plain(packet, route, now)
        return []

    def tick(self, now: float) -> list[Event]:
        """Return what the passing of time has changed."""
        if self._handshake and self._handshake.expired(now):
            self.dial(now)
        if self._connection and self._connection.closed:
            reason, self._connection = self._connection.reason, None
            return [Closed(reason)]
        if self._connection and self._connection.silent(now) and not self._silent:
            self._silent = True
            return [Silent()]
        return []

    def poll(self, now: float) -> list[tuple[bytes, int | None]]:
        """Return the datagrams that are due, each with its route, or None for every route."""
        due = []
        if self._handshake and (datagram := self._handshake.poll(now)):
            due.append((datagram, self._handshake.route))
        if self._connection and (datagram := self._connection.poll(now)):
            due.append((datagram, self._route))
        return due

    def _receive_plain(self, packet: Plain, route: int, now: float) -> None:
        connection = self._connection
        if connection and packet.id == connection.id and packet.kind is Kind.UNKNOWN:
            if connection.closing:
                connection.closed = True
            elif self._handshake is None:
                self.dial(now)
        elif self._handshake:
            self._handshake.receive(packet, route, now)

    def _receive_sealed(self, packet: Sealed, now: float) -> list[Event]:
        events: list[Event] = []
        handshake = self._handshake
        if handshake and handshake.agreement and packet.id == handshake.id:
            connection = Connection(handshake.id, handshake.agreement, now)
            messages = connection.receive(packet, now)
            self._connection, self._route = connection, handshake.route
            events.append(Connected())
        elif self._connection:
            messages = self._connection.receive(packet, now)
            if self._silent and not self._connection.closing:
                events.append(Heard())
        else:
            return []
        self._handshake, self._silent = None, False
        return events + [Delivered(message) for message in messages]
