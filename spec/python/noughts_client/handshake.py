"""The client's side of one handshake (transport.md, section 3)."""

import random

from . import noise, packets
from .errors import Malformed
from .packets import Kind, Plain

_RESEND = 0.15
_STATE_LIMIT = 4.0
_BUSY_WAIT = (0.4, 0.8)


class Incompatible(Exception):
    """Dialling this server again cannot help."""


class Handshake:
    """Dialling while `route` is None, then Proving, then Finishing once `agreement` is set."""

    def __init__(
        self, id: int, static: bytes, ephemeral: bytes, server_key: bytes | None, now: float
    ) -> None:
        self.id = id
        self.route: int | None = None
        self.agreement: noise.Agreement | None = None
        self._static = static
        self._ephemeral = ephemeral
        self._server_key = server_key
        self._cookie = bytes(packets.COOKIE_SIZE)
        self._send_at = now
        self._deadline = now + _STATE_LIMIT

    def expired(self, now: float) -> bool:
        return now >= self._deadline

    def receive(self, packet: Plain, route: int, now: float) -> None:
        if packet.id != self.id:
            return
        if packet.kind is Kind.UNKNOWN:
            self._deadline = now
        elif self.agreement is None:
            self._answer_to_hello(packet, route, now)

    def poll(self, now: float) -> bytes | None:
        """Return the datagram that is due, if any."""
        if now < self._send_at:
            return None
        self._send_at = now + _RESEND
        if self.agreement:
            return Plain(Kind.FINISH, self.id, self.agreement.message_3).encode()
        return packets.hello(self.id, noise.public_key(self._ephemeral), self._cookie).encode()

    def _answer_to_hello(self, packet: Plain, route: int, now: float) -> None:
        match packet.kind:
            case Kind.COOKIE if self.route is None:
                self.route, self._cookie = route, packet.body
                self._enter_state(now)
            # A cookie from another of the server's addresses is tied to another source port.
            case Kind.COOKIE if route == self.route:
                self._cookie = packet.body
            case Kind.WELCOME if self.route is not None:
                self._welcome(packet.body, now)
            case Kind.BUSY:
                self._send_at = now + random.uniform(*_BUSY_WAIT)
            case Kind.WRONG_VERSION if self.route is None:
                oldest, newest = int.from_bytes(packet.body[:2]), int.from_bytes(packet.body[2:])
                raise Incompatible(f"the server speaks versions {oldest} to {newest}")

    def _welcome(self, message_2: bytes, now: float) -> None:
        prologue = packets.MAGIC + packets.VERSION.to_bytes(2) + self.id.to_bytes(8)
        try:
            agreement = noise.agree(prologue, self._static, self._ephemeral, message_2)
        except Malformed:
            return
        if self._server_key not in (None, agreement.server_key):
            raise Incompatible(f"the server has another key: {agreement.server_key.hex()}")
        self.agreement = agreement
        self._enter_state(now)

    def _enter_state(self, now: float) -> None:
        self._send_at = now
        self._deadline = now + _STATE_LIMIT
