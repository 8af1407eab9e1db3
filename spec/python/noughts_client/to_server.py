"""Messages from the client (game.md, section 2)."""

from dataclasses import dataclass

from .board import CELL, RULE, Cell, Rule
from .codec import BOOL, TEXT, U8, U16, U32, U64, Tagged, optional


@dataclass(frozen=True)
class SignIn:
    capabilities: int
    process: int
    attempt: int
    reconnect: bool
    ready: bool
    name: str
    size: int | None
    players: int | None
    rule: Rule | None
    room: str | None


@dataclass(frozen=True)
class Move:
    game: int
    turn: int
    cell: Cell


@dataclass(frozen=True)
class Chat:
    game: int
    text: str


@dataclass(frozen=True)
class Resign:
    game: int


@dataclass(frozen=True)
class Rematch:
    game: int


@dataclass(frozen=True)
class Find:
    pass


@dataclass(frozen=True)
class Top:
    pass


@dataclass(frozen=True)
class Sync:
    pass


MESSAGES = Tagged(
    {
        SignIn: [
            U32,
            U64,
            U32,
            BOOL,
            BOOL,
            TEXT,
            optional(U8),
            optional(U8),
            optional(RULE),
            optional(TEXT),
        ],
        Move: [U64, U16, CELL],
        Chat: [U64, TEXT],
        Resign: [U64],
        Rematch: [U64],
        Find: [],
        Top: [],
        Sync: [],
    }
)
