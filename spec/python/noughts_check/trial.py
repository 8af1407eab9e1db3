"""One run of one check: what it opens, and what the shared checks need of either kind of peer."""

import asyncio
import secrets
from abc import ABC, abstractmethod
from contextlib import ExitStack

from .audit import Audit
from .checks import Skip
from .connection import Connection
from .udp import Address, Socket


def fresh_name() -> str:
    """A name or room code that nobody else has, and that shows where it came from."""
    return f"check-{secrets.token_hex(5)}"


class Trial(ABC):
    # A message that the peer can be sent any number of times once it has been opened.
    harmless_message: bytes

    def __init__(self, audit: Audit) -> None:
        self.audit = audit
        # The runner closes this when the check ends, however it ends.
        self.cleanup = ExitStack()
        self.saw_late_handshake = False
        self._connections: list[Connection] = []

    @abstractmethod
    async def reach_peer(self) -> None:
        """Raise CannotRun unless there is a peer to check."""

    @abstractmethod
    async def open(self) -> Connection:
        """Return a connection on which sign-in is over, and neither side has anything to say."""

    @abstractmethod
    def provoke_message(self) -> None:
        """Make the peer send a message on the connection that `open` returned."""

    @abstractmethod
    async def play_sample(self) -> None:
        """Exchange a little of everything, resends included, for the audit to look at."""

    def describe_peer(self) -> dict[str, str]:
        """Any further details for the report of a failure."""
        return {}

    @property
    def peer_was_held_up(self) -> bool:
        return self.saw_late_handshake or any(c.saw_late_answer for c in self._connections)

    def bind(self, address: Address) -> Socket:
        socket = Socket(address, self.audit)
        self.cleanup.callback(socket.close)
        return socket

    def adopt(self, connection: Connection) -> None:
        self._connections.append(connection)
        self.cleanup.callback(connection.stop)

    async def close_port_briefly(self, socket: Socket, seconds: float) -> None:
        """Make the system answer the peer's datagrams with "port unreachable"."""
        socket.close()
        await asyncio.sleep(seconds)
        try:
            socket.open()
        except OSError:
            raise Skip("another program took the checker's port while it was closed") from None
