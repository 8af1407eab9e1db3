"""Messages from the server (game.md, section 3, lobby.md, hosted.md, admin.md and cluster.md)."""

from dataclasses import dataclass

from . import cluster, hosted, lobby
from .board import MARK, PLAYED, VARIANT, Played, Variant
from .codec import BOOL, I32, TEXT, U8, U16, U32, U64, Tagged, many, optional, record


@dataclass(frozen=True)
class After:
    game: int
    change: int


@dataclass(frozen=True)
class Welcome:
    capabilities: int
    instance: int
    tournament: bool
    seated: bool
    variant: Variant


@dataclass(frozen=True)
class Rating:
    points: int
    rank: int
    after: After | None


@dataclass(frozen=True)
class Waiting:
    pass


@dataclass(frozen=True)
class Game:
    id: int
    variant: Variant
    you: int
    auto_move: bool
    rejoin_ms: int


@dataclass(frozen=True)
class Seat:
    mark: int
    rank: int
    name: str


@dataclass(frozen=True)
class History:
    moves: list[Played]


@dataclass(frozen=True)
class Chat:
    mark: int
    text: str


@dataclass(frozen=True)
class State:
    moved: Played | None
    turn: int
    mover: int | None
    clock_ms: int
    cells: list[int]


@dataclass(frozen=True)
class Paused:
    mark: int
    wait_ms: int


@dataclass(frozen=True)
class Resumed:
    mark: int
    rejoin_ms: int


@dataclass(frozen=True)
class Over:
    winner: int | None
    ending: int


@dataclass(frozen=True)
class Offer:
    mark: int


@dataclass(frozen=True)
class Left:
    mark: int
    how: int


@dataclass(frozen=True)
class Aborted:
    why: int


@dataclass(frozen=True)
class MoveRefused:
    game: int
    turn: int
    why: int


@dataclass(frozen=True)
class Refused:
    why: int


@dataclass(frozen=True)
class TopRow:
    rank: int
    points: int
    name: str


@dataclass(frozen=True)
class TopEnd:
    pass


@dataclass(frozen=True)
class Synced:
    pass


@dataclass(frozen=True)
class Round:
    number: int


@dataclass(frozen=True)
class Tournament:
    verdict: int


@dataclass(frozen=True)
class Note:
    text: str


@dataclass(frozen=True)
class SignUp:
    entrants: int
    needed: int
    most: int
    ends_in_ms: int


@dataclass(frozen=True)
class Bye:
    pass


@dataclass(frozen=True)
class Standing:
    place: int
    points: int
    wins: int
    draws: int
    losses: int
    verdict: int
    name: str


@dataclass(frozen=True)
class Away:
    mark: int
    is_away: bool


@dataclass(frozen=True)
class Recap:
    pass


@dataclass(frozen=True)
class Keeping:
    restore_ms: int


@dataclass(frozen=True)
class Banks:
    ms: list[int]


@dataclass(frozen=True)
class Seeking:
    variant: Variant


@dataclass(frozen=True)
class Idle:
    pass


@dataclass(frozen=True)
class Players:
    rows: list[lobby.PlayerRow]


@dataclass(frozen=True)
class PlayersEnd:
    count: int


@dataclass(frozen=True)
class Live:
    games: list[lobby.LiveGame]


@dataclass(frozen=True)
class LiveEnd:
    count: int


@dataclass(frozen=True)
class Past:
    games: list[lobby.PastGame]


@dataclass(frozen=True)
class PastEnd:
    pass


@dataclass(frozen=True)
class Archived:
    game: lobby.PastGame
    scores: list[lobby.Score]


@dataclass(frozen=True)
class ArchivedMoves:
    moves: list[lobby.TimedMove]


@dataclass(frozen=True)
class ArchivedEnd:
    pass


@dataclass(frozen=True)
class Following:
    name: str


@dataclass(frozen=True)
class Watching:
    id: int
    variant: Variant


@dataclass(frozen=True)
class Challenge:
    name: str
    is_yours: bool
    variant: Variant
    lapses_in_ms: int


@dataclass(frozen=True)
class ChallengeOver:
    name: str
    is_yours: bool
    how: int


@dataclass(frozen=True)
class Proposed:
    mark: int


@dataclass(frozen=True)
class Tournaments:
    rows: list[hosted.Status]


@dataclass(frozen=True)
class TournamentsEnd:
    pass


@dataclass(frozen=True)
class Entered:
    status: hosted.Status
    assignment: hosted.Assignment


@dataclass(frozen=True)
class Withdrawn:
    pass


@dataclass(frozen=True)
class Standings:
    rows: list[hosted.StandingRow]


@dataclass(frozen=True)
class StandingsEnd:
    was_asked: bool
    status: hosted.Status | None


@dataclass(frozen=True)
class Renamed:
    name: str


@dataclass(frozen=True)
class Servers:
    addresses: list[cluster.Address]


@dataclass(frozen=True)
class Redirect:
    addresses: list[cluster.Address]


MESSAGES = Tagged(
    {
        Welcome: [U32, U64, BOOL, BOOL, VARIANT],
        Rating: [U32, U32, optional(record(After, U64, I32))],
        Waiting: [],
        Game: [U64, VARIANT, MARK, BOOL, U32],
        Seat: [MARK, U32, TEXT],
        History: [many(PLAYED)],
        Chat: [MARK, TEXT],
        State: [optional(PLAYED), U16, optional(MARK), U32, many(U8)],
        Paused: [MARK, U32],
        Resumed: [MARK, U32],
        Over: [optional(MARK), U8],
        Offer: [MARK],
        Left: [MARK, U8],
        Aborted: [U8],
        MoveRefused: [U64, U16, U8],
        Refused: [U8],
        TopRow: [U32, U32, TEXT],
        TopEnd: [],
        Synced: [],
        Round: [U32],
        Tournament: [U8],
        Note: [TEXT],
        # From tag 23, each needs a capability.
        SignUp: [U32, U32, U32, U32],
        Bye: [],
        Standing: [U32, U32, U32, U32, U32, U8, TEXT],
        Away: [MARK, BOOL],
        Recap: [],
        Keeping: [U32],
        Banks: [many(U32)],
        # From tag 30, the lobby.
        Seeking: [VARIANT],
        Idle: [],
        Players: [many(lobby.PLAYER_ROW)],
        PlayersEnd: [U32],
        Live: [many(lobby.LIVE_GAME)],
        LiveEnd: [U32],
        Past: [many(lobby.PAST_GAME)],
        PastEnd: [],
        Archived: [lobby.PAST_GAME, many(lobby.SCORE)],
        ArchivedMoves: [many(lobby.TIMED_MOVE)],
        ArchivedEnd: [],
        Following: [TEXT],
        Watching: [U64, VARIANT],
        Challenge: [TEXT, BOOL, VARIANT, U32],
        ChallengeOver: [TEXT, BOOL, U8],
        Proposed: [MARK],
        # From tag 46, hosted tournaments.
        Tournaments: [many(hosted.STATUS)],
        TournamentsEnd: [],
        Entered: [hosted.STATUS, hosted.ASSIGNMENT],
        Withdrawn: [],
        Standings: [many(hosted.STANDING_ROW)],
        StandingsEnd: [BOOL, optional(hosted.STATUS)],
        # Tag 52, moderation.
        Renamed: [TEXT],
        # From tag 53, a cluster. A list of over 16 is not malformed: whoever dials cuts it short.
        Servers: [many(cluster.ADDRESS)],
        Redirect: [many(cluster.ADDRESS)],
    },
    reserved=22,
)
