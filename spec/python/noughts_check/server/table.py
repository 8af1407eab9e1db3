"""A game between scripted players, in which every State is compared with the checker's board."""

from noughts_client import to_client, to_server
from noughts_client.board import SYMBOLS, Cell, Variant

from .. import describe
from ..position import Position
from ..protocol import Ending, O, X
from .player import Player


class Table:
    # Set by `expect_start`, from the snapshot of the last player to be read.
    game: to_client.Game
    first_state: to_client.State

    def __init__(self, variant: Variant) -> None:
        self.position = Position(variant)
        self.seats: dict[int, Player] = {}

    @property
    def id(self) -> int:
        return self.game.id

    @property
    def x(self) -> Player:
        return self.seats[X]

    @property
    def o(self) -> Player:
        return self.seats[O]

    @property
    def banks(self) -> to_client.Banks | None:
        """The Banks that came with the State that X has just read, if any did."""
        return self.x.banks

    async def expect_start(self, players: list[Player]) -> None:
        """Read each player's first snapshot, which tells who has which mark."""
        variant = self.position.variant
        for player in players:
            same_id = {"id": self.id} if self.seats else {}
            self.game = await player.expect(to_client.Game, variant=variant, **same_id)
            if self.game.you in self.seats or self.game.you > variant.players:
                raise player.failure("a Game with a mark of this player's own", self.game)
            if not 1 <= self.id < 2**53:
                raise player.failure("a game id from 1 to 2^53 - 1", self.game)
            self.seats[self.game.you] = player
        for player in players:
            await self.expect_seats_and_history(player)
            self.first_state = await self.expect_state(player, X)

    async def expect_seats_and_history(self, player: Player) -> None:
        for mark, seated in sorted(self.seats.items()):
            await player.expect(to_client.Seat, mark=mark, name=seated.name)
        if self.position.moves:
            await player.expect(to_client.History, moves=self.position.moves)

    async def expect_state(
        self, player: Player, mover: int | None, *, after_move: bool = False
    ) -> to_client.State:
        return await player.expect(
            to_client.State,
            moved=self.position.moves[-1] if after_move else None,
            turn=self.position.turn,
            mover=mover,
            cells=self.position.packed(),
        )

    def move(self, row: int, col: int) -> to_server.Move:
        """A Move for the current turn."""
        return to_server.Move(self.id, self.position.turn, Cell(row, col))

    def send(self, mark: int, message: object) -> None:
        """Have one player send what the whole table should hear about."""
        self.seats[mark].send(message)
        self.set_cause(f"{describe.message(message)} from {SYMBOLS[mark]}")

    def set_cause(self, cause: str) -> None:
        for player in self.seats.values():
            player.cause = cause

    async def all_expect(self, kind: type, **fields: object) -> None:
        for player in self.seats.values():
            await player.expect(kind, **fields)

    async def play(self, *cells: tuple[int, int]) -> None:
        """Make moves that do not end the game."""
        for cell in cells:
            await self._play_one(cell, ends_game=False)

    async def play_to_end(
        self, cells: list[tuple[int, int]], winner: int | None, ending: Ending
    ) -> None:
        await self.play(*cells[:-1])
        await self._play_one(cells[-1], ends_game=True)
        await self.all_expect(to_client.Over, winner=winner, ending=ending)

    async def let_x_win(self) -> None:
        """Play a whole classic game."""
        await self.play_to_end([(0, 0), (1, 0), (0, 1), (1, 1), (0, 2)], X, Ending.LINE)

    async def _play_one(self, cell: tuple[int, int], *, ends_game: bool) -> None:
        self.send(self.position.mover, self.move(*cell))
        self.position.play(Cell(*cell))
        mover = None if ends_game else self.position.mover
        for player in self.seats.values():
            await self.expect_state(player, mover, after_move=True)
