"""The client as a player at the checker's table, where it is O and the checker is X."""

import time
from typing import TypeVar

from noughts_client import to_client, to_server
from noughts_client.board import Cell, Played, Variant
from noughts_client.errors import Malformed

from .. import describe
from ..checks import PATIENCE, Failure
from ..connection import Connection, Goodbye
from ..position import CLASSIC, Position
from ..protocol import Ending, O, X

M = TypeVar("M")

# Above 2^32, so that a client which keeps the id in 32 bits sends a wrong one back.
GAME_ID = 2**40 + 7
_INSTANCE = 2**63 + 1
_REJOIN_MS = 30_000


class Guest:
    # Set by `expect_sign_in`.
    sign_in: to_server.SignIn

    def __init__(self, connection: Connection, variant: Variant = CLASSIC) -> None:
        self.connection = connection
        self.position = Position(variant)
        # What the client has been sent since its last message that a check waited for.
        self._sent = ["the sealed packet that ends the handshake"]
        self._unread = 0
        connection.on_message = self._answer_request

    def send(self, *messages: object) -> None:
        """Send messages, each either a value of `to_client` or raw bytes."""
        self._sent += [
            describe.data(each) if isinstance(each, bytes) else type(each).__name__
            for each in messages
        ]
        encode = to_client.MESSAGES.encode
        self.connection.send(*(m if isinstance(m, bytes) else encode(m) for m in messages))

    def failure(self, expected: str, got: str) -> Failure:
        return Failure(", ".join(self._sent), expected, got)

    async def read(self, expected: str, timeout: float = PATIENCE) -> object | None:
        """Return the next message that has a known tag, or None if none comes in time."""
        deadline = time.monotonic() + timeout
        inbox = self.connection.inbox
        while (raw := await inbox.at(self._unread, deadline - time.monotonic())) is not None:
            if isinstance(raw, Goodbye):
                raise self.failure(expected, describe.goodbye(raw.reason))
            self._unread += 1
            try:
                if message := to_server.MESSAGES.decode(raw):
                    return message
            except Malformed as error:
                got = f"a malformed message ({error}): {describe.data(raw)}"
                raise self.failure(expected, got) from None
        return None

    async def find(self, kind: type[M], timeout: float = PATIENCE) -> M | None:
        """Return the next message of this kind. A client is free to send others before it."""
        deadline = time.monotonic() + timeout
        while message := await self.read(kind.__name__, deadline - time.monotonic()):
            if isinstance(message, kind):
                return message
        return None

    async def expect_sign_in(self) -> None:
        message = await self.read("SignIn")
        if not isinstance(message, to_server.SignIn):
            silence = self.connection.socket.describe_silence()
            raise self.failure("SignIn", describe.message(message) if message else silence)
        self.sign_in = message
        self._sent.clear()

    def welcome(self, capabilities: int = 0, *, seated: bool = False) -> None:
        self.send(
            to_client.Welcome(capabilities, _INSTANCE, False, seated, self.position.variant),
            to_client.Rating(0, 1, None),
        )

    async def make_wait(self) -> None:
        if not self.sign_in.ready and not await self.find(to_server.Find):
            raise self.failure("Find, as SignIn was not `ready`", "no request for a game")
        self.send(to_client.Waiting())

    def send_snapshot(self, opponent: str = "checker") -> None:
        """Show the game as it stands, with no clock, so that no move is made at random."""
        moves = self.position.moves
        self.send(
            to_client.Game(GAME_ID, self.position.variant, O, False, _REJOIN_MS),
            to_client.Seat(X, 1, opponent),
            to_client.Seat(O, 1, self.sign_in.name),
            *([to_client.History(moves)] if moves else []),
            self.state(None, self.position.mover),
        )

    def state(self, moved: Played | None, mover: int | None) -> to_client.State:
        return to_client.State(moved, self.position.turn, mover, 0, self.position.packed())

    def play(self, cell: Cell) -> bool:
        """Make the mover's move and tell the client. Return whether the game goes on."""
        moved = self.position.play(cell)
        if self.position.variant == CLASSIC and self.position.has_line(moved.mark):
            self.send(self.state(moved, None), to_client.Over(moved.mark, Ending.LINE))
        elif not self.position.empty_cells():
            self.send(self.state(moved, None), to_client.Over(None, Ending.FULL))
        else:
            self.send(self.state(moved, self.position.mover))
            return True
        return False

    def play_as_x(self) -> bool:
        return self.play(self.position.empty_cells()[0])

    async def find_move(self, timeout: float = PATIENCE) -> to_server.Move | None:
        """Return the Move for this turn. One for an earlier turn is a repeat, which is allowed."""
        deadline = time.monotonic() + timeout
        turn = self.position.turn
        while move := await self.find(to_server.Move, deadline - time.monotonic()):
            if move.game == GAME_ID and move.turn < turn:
                continue
            if (move.game, move.turn) != (GAME_ID, turn):
                raise self.failure(f"Move(game={GAME_ID}, turn={turn})", describe.message(move))
            if move.cell not in self.position.empty_cells():
                raise self.failure("a Move on an empty cell", describe.message(move))
            self._sent.clear()
            return move
        return None

    async def expect_move(self) -> Cell:
        if move := await self.find_move():
            return move.cell
        raise self.failure(f"a Move for turn {self.position.turn}", "no Move")

    async def expect_to_play(self) -> Cell:
        """Start a game and see the client's first Move, which shows that it is alive and well."""
        self.send_snapshot()
        self.play_as_x()
        return await self.expect_move()

    async def play_to_end(self) -> None:
        self.send_snapshot()
        while self.play_as_x() and self.play(await self.expect_move()):
            pass

    def _answer_request(self, raw: bytes) -> None:
        """Answer what a client may be waiting for before it goes on."""
        for request, answer in (
            (to_server.Sync(), to_client.Synced()),
            (to_server.Top(), to_client.TopEnd()),
        ):
            if raw == to_server.MESSAGES.encode(request):
                # The next resend carries it, so a flood of requests does not cause one of packets.
                self.connection.queue(to_client.MESSAGES.encode(answer))
