"""The host's requests (admin.md)."""

from dataclasses import dataclass

from . import admin
from .codec import BOOL, TEXT, U8, U32, U64, Reader, Tagged, optional


@dataclass(frozen=True)
class Status:
    pass


@dataclass(frozen=True)
class Players:
    from_: int


@dataclass(frozen=True)
class Games:
    from_: int


@dataclass(frozen=True)
class Bans:
    pass


@dataclass(frozen=True)
class Say:
    text: str


@dataclass(frozen=True)
class Kick:
    name: str


@dataclass(frozen=True)
class Ban:
    name: str


@dataclass(frozen=True)
class Unban:
    name: str


@dataclass(frozen=True)
class Rename:
    old: str
    new: str


@dataclass(frozen=True)
class Release:
    name: str


@dataclass(frozen=True)
class Chat:
    is_on: bool


@dataclass(frozen=True)
class Mute:
    name: str


@dataclass(frozen=True)
class Unmute:
    name: str


@dataclass(frozen=True)
class Ladder:
    season: int | None
    from_: int


@dataclass(frozen=True)
class Archive:
    rest: admin.Range | None


@dataclass(frozen=True)
class Backup:
    pass


@dataclass(frozen=True)
class BackupPiece:
    offset: int


@dataclass(frozen=True)
class NewSeason:
    pass


@dataclass(frozen=True)
class CreateTournament:
    code: str
    settings: admin.Settings


@dataclass(frozen=True)
class StartTournament:
    code: str


@dataclass(frozen=True)
class CancelTournament:
    code: str


@dataclass(frozen=True)
class Tournaments:
    pass


@dataclass(frozen=True)
class Standings:
    code: str
    with_results: bool


@dataclass(frozen=True)
class Drain:
    pass


_REQUESTS = Tagged(
    {
        Status: [],
        Players: [U64],
        Games: [U64],
        Bans: [],
        Say: [TEXT],
        Kick: [TEXT],
        Ban: [TEXT],
        Unban: [TEXT],
        Rename: [TEXT, TEXT],
        Release: [TEXT],
        Chat: [BOOL],
        Mute: [TEXT],
        Unmute: [TEXT],
        Ladder: [optional(U32), U64],
        Archive: [optional(admin.RANGE)],
        Backup: [],
        BackupPiece: [U64],
        NewSeason: [],
        CreateTournament: [TEXT, admin.SETTINGS],
        StartTournament: [TEXT],
        CancelTournament: [TEXT],
        Tournaments: [],
        Standings: [TEXT, BOOL],
        Drain: [],
    }
)


def encode(request: object) -> bytes:
    return U8.write(admin.TAG) + _REQUESTS.encode(request)


def decode(message: bytes) -> object | None:
    """Return the request, or None if either of its tags is unknown."""
    reader = Reader(message)
    return _REQUESTS.decode(reader.rest) if U8.read(reader) == admin.TAG else None
