"""The server's side of one handshake, one step at a time."""

import secrets
from collections.abc import Callable
from itertools import pairwise

from noughts_client import noise, packets
from noughts_client.errors import Malformed
from noughts_client.packets import Kind, Plain

from .. import describe
from ..checks import Failure
from ..connection import LATE_ANSWER, Connection
from ..trial import Trial
from ..udp import Received
from .responder import Finished, Responder


def version_of(hello: Received) -> int:
    return int.from_bytes(hello.body[:2])


def ephemeral_of(hello: Received) -> bytes:
    return hello.body[2:34]


def cookie_of(hello: Received) -> bytes:
    return hello.body[34:54]


class Call:
    """Begins with the client's first Hello. Loopback loses nothing, so no step is repeated."""

    def __init__(self, trial: Trial, hello: Received, static: bytes) -> None:
        self.hello = hello
        self.id = hello.packet.id
        self.socket = hello.socket
        self._trial = trial
        ephemeral = secrets.token_bytes(noise.KEY_SIZE)
        try:
            self.responder = Responder(self.id, ephemeral_of(hello), static, ephemeral)
        except Malformed as error:
            raise Failure("nothing", "a Hello with a usable key", str(error)) from None

    def send(self, kind: Kind, body: bytes = b"") -> None:
        self.send_datagram(Plain(kind, self.id, body).encode())

    def send_datagram(self, datagram: bytes) -> None:
        self.socket.send(datagram, self.hello.source)

    def seen(self, kind: Kind) -> list[Received]:
        """The client's packets of this kind, in this handshake."""
        received = self.socket.received.since(0)
        return [each for each in received if each.packet.id == self.id and each.kind is kind]

    async def expect(self, matches: Callable[[Received], bool], sent: str, what: str) -> Received:
        """Wait for a further packet of this handshake that matches."""
        start = len(self.socket.received)
        found = await self.socket.received.find(
            lambda each: each.packet.id == self.id and matches(each), start
        )
        if found:
            return found
        # A client that was held up for 4 s rightly starts again, and never sends what we wait for.
        times = [each.at for each in self.socket.received.since(0)]
        if any(later - earlier > LATE_ANSWER for earlier, later in pairwise(times)):
            self._trial.saw_late_handshake = True
        others = self.socket.received.since(start)
        if not others:
            raise Failure(sent, what, self.socket.describe_silence())
        last = others[-1]
        whose = "the same id" if last.packet.id == self.id else "another id"
        got = f"{len(others)} other packets, lastly {describe.packet(last.packet)} with {whose}"
        raise Failure(sent, what, got)

    async def expect_again(self, kind: Kind, sent: str) -> Received:
        what = f"{describe.name(kind)} again, with the same id"
        return await self.expect(lambda each: each.kind is kind, sent, what)

    async def give_cookie(self) -> None:
        cookie = secrets.token_bytes(packets.COOKIE_SIZE)
        self.send(Kind.COOKIE, cookie)
        await self.expect(
            lambda each: each.kind is Kind.HELLO and cookie_of(each) == cookie,
            "Cookie",
            "a Hello with that cookie and the same id",
        )

    async def give_welcome(self, sent: str = "Welcome") -> Finished:
        self.send(Kind.WELCOME, self.responder.welcome)
        finish = await self.expect(lambda each: each.kind is Kind.FINISH, sent, "Finish")
        try:
            return self.responder.finish(finish.body)
        except Malformed as error:
            got = f"a Finish that does not authenticate ({error})"
            raise Failure(sent, "an authentic Finish", got) from None

    def become_live(self, finished: Finished) -> Connection:
        audit, peer = self._trial.audit, self.hello.source
        connection = Connection(self.id, finished.keys, self.socket, peer, audit, pings=False)
        self._trial.adopt(connection)
        connection.send_frames()
        return connection

    async def complete(self) -> Connection:
        await self.give_cookie()
        return self.become_live(await self.give_welcome())
