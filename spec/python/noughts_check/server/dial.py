"""The client's side of a handshake, one step at a time."""

import asyncio
import secrets
import time

from noughts_client import noise, packets
from noughts_client.errors import Malformed
from noughts_client.packets import Kind, Plain

from .. import describe
from ..audit import Breach
from ..checks import PATIENCE, Failure
from ..connection import RESEND_INTERVAL, Connection, Keys
from ..trial import Trial
from ..udp import Address, Received, Socket

NO_COOKIE = bytes(packets.COOKIE_SIZE)
_BUSY_WAIT = 0.6


class Dial:
    """A check may change `id`, `ephemeral` or `cookie` between steps, or skip a step."""

    def __init__(self, trial: Trial, socket: Socket, server: Address, static: bytes) -> None:
        self.socket = socket
        self.id = secrets.randbits(64)
        self.ephemeral = secrets.token_bytes(noise.KEY_SIZE)
        self.cookie = NO_COOKIE
        self._trial = trial
        self._server = server
        self._static = static
        # Answers to an earlier step may still be on their way when a step had to be repeated.
        self._repeated_answers: set[Kind] = set()

    def hello(self, version: int = packets.VERSION) -> Plain:
        return packets.hello(self.id, noise.public_key(self.ephemeral), self.cookie, version)

    def finish(self, agreement: noise.Agreement) -> Plain:
        return Plain(Kind.FINISH, self.id, agreement.message_3)

    def send(self, datagram: bytes) -> None:
        self.socket.send(datagram, self._server)

    async def ask(self, datagram: bytes, sent: str, *expected: Kind) -> Received:
        """Send the datagram until it is answered, and fail unless the answer is of such a kind."""
        stale = self._repeated_answers - set(expected)
        deadline = time.monotonic() + PATIENCE
        tries, got = 0, None
        while time.monotonic() < deadline:
            start = len(self.socket.received)
            self.send(datagram)
            tries += 1
            answer = await self.socket.received.find(
                lambda each: each.packet.id == self.id and each.kind not in stale,
                start,
                RESEND_INTERVAL,
            )
            if answer is None:
                continue
            self._see(answer, tries)
            if answer.kind in expected:
                return answer
            got = describe.packet(answer.packet)
            if answer.kind is not Kind.BUSY:
                break
            await asyncio.sleep(_BUSY_WAIT)
        wanted = " or ".join(
            "a sealed packet" if kind is Kind.SEALED else describe.name(kind) for kind in expected
        )
        raise Failure(sent, wanted, got or self.socket.describe_silence())

    async def get_cookie(self) -> None:
        self.cookie = NO_COOKIE
        answer = await self.ask(self.hello().encode(), "a Hello with no cookie", Kind.COOKIE)
        self.cookie = answer.body

    async def get_welcome(self) -> bytes:
        sent = "a Hello with its cookie"
        return (await self.ask(self.hello().encode(), sent, Kind.WELCOME)).body

    def agree(self, welcome: bytes) -> noise.Agreement:
        prologue = packets.MAGIC + packets.VERSION.to_bytes(2) + self.id.to_bytes(8)
        try:
            return noise.agree(prologue, self._static, self.ephemeral, welcome)
        except Malformed as error:
            got = f"a Welcome that does not authenticate ({error})"
            raise Failure("a Hello with its cookie", "an authentic Welcome", got) from None

    async def become_pending(self) -> noise.Agreement:
        await self.get_cookie()
        return self.agree(await self.get_welcome())

    async def become_live(self, agreement: noise.Agreement, sent: str = "Finish") -> Connection:
        first = await self.ask(self.finish(agreement).encode(), sent, Kind.SEALED)
        keys = Keys(agreement.sending_key, agreement.receiving_key)
        audit = self._trial.audit
        connection = Connection(self.id, keys, self.socket, self._server, audit, pings=True)
        self._trial.adopt(connection)
        connection.receive(first)
        if not connection.arrivals:
            raise Failure(sent, "an authentic sealed packet", self.socket.describe_silence())
        return connection

    def _see(self, answer: Received, tries: int) -> None:
        if tries > 1:
            self._repeated_answers.add(answer.kind)
        if tries > 1 or answer.kind is Kind.BUSY:
            self._trial.saw_late_handshake = True
        if answer.source[:2] != self._server[:2]:
            host, port = answer.source[:2]
            got = f"{describe.packet(answer.packet)} from {host} port {port}"
            self._trial.audit.note(Breach.SOURCE_ADDRESS, got)
