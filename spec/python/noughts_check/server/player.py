"""A scripted player: sends messages, and insists on the ones that must come back."""

import secrets
import time
from dataclasses import dataclass, field
from typing import TypeVar

from noughts_client import farewells, noise, to_client, to_server
from noughts_client.board import Rule
from noughts_client.errors import Malformed

from .. import describe
from ..checks import PATIENCE, Failure
from ..connection import Connection, Goodbye
from ..trial import fresh_name

M = TypeVar("M")


@dataclass(frozen=True)
class Identity:
    """Who signs in, and with what. `dataclasses.replace` makes the same player's next sign-in."""

    name: str = field(default_factory=fresh_name)
    key: bytes = field(default_factory=lambda: secrets.token_bytes(noise.KEY_SIZE))
    process: int = field(default_factory=lambda: secrets.randbits(64))
    attempt: int = 1
    reconnect: bool = False
    capabilities: int = 0
    # Only a player with a room is ever made ready, so the checker never meets a real one.
    ready: bool = False
    room: str | None = None
    size: int | None = None
    players: int | None = None
    rule: Rule | None = None

    def sign_in(self) -> to_server.SignIn:
        return to_server.SignIn(**{name: v for name, v in vars(self).items() if name != "key"})


class Player:
    # Set by `expect_welcome`.
    welcome: to_client.Welcome
    rating: to_client.Rating

    def __init__(self, connection: Connection, identity: Identity) -> None:
        self.connection = connection
        self.identity = identity
        self.name = identity.name
        # What the next messages are the answer to, which may be something that another player did.
        self.cause = "the handshake"
        # The Banks that came directly before the message that was read last, if one did.
        self.banks: to_client.Banks | None = None
        self._unread = 0
        connection.capabilities = identity.capabilities

    def send(self, *messages: object) -> None:
        """Send messages, each either a value of `to_server` or raw bytes."""
        self.cause = ", ".join(map(describe.message, messages[:4]))
        if len(messages) > 4:
            self.cause += f" and {len(messages) - 4} more"
        encode = to_server.MESSAGES.encode
        self.connection.send(*(m if isinstance(m, bytes) else encode(m) for m in messages))

    def leave(self, farewell: object) -> None:
        self.connection.say_goodbye(farewells.MESSAGES.encode(farewell))

    def failure(self, expected: str, got: object) -> Failure:
        if isinstance(got, Goodbye):
            return Failure(self.cause, expected, describe.goodbye(got.reason))
        return Failure(self.cause, expected, got if isinstance(got, str) else describe.message(got))

    async def read(self, expected: str, timeout: float = PATIENCE) -> object:
        """Return the next message or Goodbye, passing over those that may come at any time."""
        deadline = time.monotonic() + timeout
        self.banks = None
        while True:
            raw = await self.connection.inbox.at(self._unread, deadline - time.monotonic())
            if raw is None:
                raise self.failure(expected, self.connection.socket.describe_silence())
            if isinstance(raw, Goodbye):
                return raw
            self._unread += 1
            try:
                message = to_client.MESSAGES.decode(raw)
            except Malformed as error:
                got = f"a malformed message ({error}): {describe.data(raw)}"
                raise self.failure(expected, got) from None
            if isinstance(message, to_client.Banks):
                self.banks = message
            elif not _may_come_at_any_time(message):
                return message

    async def expect(self, kind: type[M], timeout: float = PATIENCE, /, **fields: object) -> M:
        """Fail unless the next message is of this kind, with these values in its fields."""
        expected = describe.pattern(kind, fields)
        message = await self.read(expected, timeout)
        if isinstance(message, kind) and all(getattr(message, f) == v for f, v in fields.items()):
            return message
        raise self.failure(expected, message)

    async def expect_list(self, row: type[M], end: type) -> list[M]:
        """Read any number of one message, up to the one that ends them."""
        expected = f"{row.__name__} or {end.__name__}"
        rows = []
        while isinstance(message := await self.read(expected), row):
            rows.append(message)
        if not isinstance(message, end):
            raise self.failure(expected, message)
        return rows

    async def expect_welcome(self, *, seated: bool = False) -> None:
        self.welcome = await self.expect(to_client.Welcome, seated=seated)
        self.rating = await self.expect(to_client.Rating)

    async def expect_nothing_more(self) -> None:
        """Fail if another message is on its way, since it would come ahead of Synced."""
        cause = self.cause
        self.send(to_server.Sync())
        self.cause = f"{cause}, then Sync"
        await self.expect(to_client.Synced)

    async def expect_refusal(self, request: object, why: int) -> None:
        self.send(request)
        if isinstance(request, to_server.Move):
            await self.expect(to_client.MoveRefused, game=request.game, turn=request.turn, why=why)
        else:
            await self.expect(to_client.Refused, why=why)

    async def expect_farewell(self, farewell: object | None, timeout: float = PATIENCE) -> None:
        """Fail unless the server's next word is this farewell. None stands for an empty reason."""
        reason = b"" if farewell is None else farewells.MESSAGES.encode(farewell)
        expected = describe.goodbye(reason)
        if (got := await self.read(expected, timeout)) != Goodbye(reason):
            raise self.failure(expected, got)

    async def rating_after(self, game: int) -> to_client.Rating:
        """Wait for the Rating that names this game, which has no fixed place among the messages."""
        deadline = time.monotonic() + PATIENCE
        index = 0
        inbox = self.connection.inbox
        while isinstance(raw := await inbox.at(index, deadline - time.monotonic()), bytes):
            index += 1
            try:
                message = to_client.MESSAGES.decode(raw)
            except Malformed:
                continue
            match message:
                case to_client.Rating(after=to_client.After(game=named)) if named == game:
                    return message
        raise self.failure(f"a Rating whose `after` names game {game}", raw)


def _may_come_at_any_time(message: object) -> bool:
    if isinstance(message, to_client.Rating):
        return message.after is not None
    # These may even come ahead of Welcome. The audit notes any that lacks the capability.
    if isinstance(message, to_client.Servers | to_client.Redirect):
        return True
    # None is an unknown tag. Whether Keeping comes at all depends on the server's settings.
    return message is None or isinstance(message, to_client.Note | to_client.Keeping)
