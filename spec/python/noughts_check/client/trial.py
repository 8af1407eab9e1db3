"""What a check of a client starts from: a port to listen on, and the client's process."""

import asyncio
import secrets
import time

from noughts_client import noise, to_client
from noughts_client.board import Variant
from noughts_client.packets import Kind

from ..audit import Audit
from ..checks import PATIENCE, CannotRun, Failure
from ..connection import Connection
from ..position import CLASSIC
from ..trial import Trial, fresh_name
from ..udp import Received, Socket
from .call import Call
from .guest import Guest
from .program import Program

HOST = "127.0.0.1"
# Allows for an interpreter or a virtual machine that starts slowly on a busy machine.
_START_TIME = 30.0


class ClientTrial(Trial):
    harmless_message = to_client.MESSAGES.encode(to_client.Note("checking"))

    # Set by `start`.
    socket: Socket
    program: Program

    def __init__(self, audit: Audit, command: list[str]) -> None:
        super().__init__(audit)
        self.command = command
        self.name = fresh_name()
        self.static = secrets.token_bytes(noise.KEY_SIZE)
        # What `{server_key}` stands for. It stays as it is if a check changes `static`.
        self._announced_key = noise.public_key(self.static)
        self._ids: set[int] = set()

    async def reach_peer(self) -> None:
        """Run the client once alone, so that checks do not race to create its key file."""
        try:
            await self.start()
        except Failure:
            if self.socket.last_unreadable or self.socket.received:
                return
            what = "exited without sending" if self.program.has_exited else "did not send"
            said = f"; its last line was: {line}" if (line := self.program.last_line) else "."
            raise CannotRun(f"{self.command[0]} {what} anything to the checker{said}") from None

    async def open(self) -> Connection:
        self._opened = await self.welcome()
        await self._opened.connection.settle()
        return self._opened.connection

    def provoke_message(self) -> None:
        self._opened.send_snapshot()
        self._opened.play_as_x()

    async def play_sample(self) -> None:
        guest = await self.welcome()
        guest.connection.withhold_acknowledgements()
        await guest.expect_to_play()
        await asyncio.sleep(0.6)

    def describe_peer(self) -> dict[str, str]:
        if not hasattr(self, "program"):
            return {}
        state = "has exited" if self.program.has_exited else "is running"
        line = self.program.last_line
        return {"client": f"{state}; its last line was: {line}" if line else state}

    async def start(self) -> Call:
        """Start the client, and wait for its first Hello."""
        self.socket = self.bind((HOST, 0))
        values = {
            "{host}": HOST,
            "{port}": str(self.socket.address[1]),
            "{name}": self.name,
            "{server_key}": self._announced_key.hex(),
        }
        command = self.command
        for placeholder, value in values.items():
            command = [word.replace(placeholder, value) for word in command]
        self.program = Program(command)
        self.cleanup.callback(self.program.stop)
        return await self.expect_call("nothing", _START_TIME)

    async def find_call(self, timeout: float) -> Call | None:
        """Wait for a Hello with a new id, for as long as the client is running."""
        deadline = time.monotonic() + timeout
        while True:
            is_last_look = self.program.has_exited or time.monotonic() >= deadline
            if hello := await self.socket.received.find(self._is_new_hello, timeout=0.2):
                self._ids.add(hello.packet.id)
                return Call(self, hello, self.static)
            if is_last_look:
                return None

    async def expect_call(self, sent: str, timeout: float = PATIENCE) -> Call:
        if call := await self.find_call(timeout):
            return call
        raise Failure(sent, "a Hello with a new id", self.socket.last_unreadable or "none")

    async def sign_in(self, call: Call | None = None, variant: Variant = CLASSIC) -> Guest:
        """Return a client that has sent SignIn. Without a call, this starts one."""
        guest = Guest(await (call or await self.start()).complete(), variant)
        await guest.expect_sign_in()
        return guest

    async def welcome(self, variant: Variant = CLASSIC) -> Guest:
        """Start a client, and return it when it is Waiting."""
        guest = await self.sign_in(variant=variant)
        guest.welcome()
        await guest.make_wait()
        return guest

    def _is_new_hello(self, received: Received) -> bool:
        return received.kind is Kind.HELLO and received.packet.id not in self._ids
