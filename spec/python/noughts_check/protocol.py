"""The capability bits and codes of game.md, by name."""

from enum import IntEnum, IntFlag

X, O, A = 1, 2, 3  # noqa: E741 (these are the marks' names)

# Section 10 promises never to give these a meaning.
UNKNOWN_TO_SERVER = bytes([8]) + b"anything"
UNKNOWN_TO_CLIENT = bytes([22]) + b"anything"
UNKNOWN_FAREWELL = bytes([13])

# The top bits are the last that a later version would use.
UNKNOWN_CAPABILITIES = 0xF000_0000


class Capability(IntFlag):
    DETAILS = 1
    RESTARTS = 2
    BANKS = 4
    LOBBY = 8
    HOSTED = 16
    MODERATION = 32
    CLUSTER = 64


TAGS_FROM_SERVER = {
    Capability.DETAILS: range(23, 28),
    Capability.RESTARTS: range(28, 29),
    Capability.BANKS: range(29, 30),
    Capability.LOBBY: range(30, 46),
    Capability.HOSTED: range(46, 52),
    Capability.MODERATION: range(52, 53),
    Capability.CLUSTER: range(53, 55),
}
TAGS_FROM_CLIENT = {Capability.LOBBY: range(9, 20), Capability.HOSTED: range(20, 23)}


class Ending(IntEnum):
    LINE = 0
    CORNERS = 1
    FORFEIT = 2
    FULL = 3
    ABSENT = 4
    AGREED = 6


class Leaving(IntEnum):
    GONE = 0
    RESIGNED = 1


class Abortion(IntEnum):
    EXPIRED = 0


class ChallengeEnd(IntEnum):
    ACCEPTED = 0
    DECLINED = 1


class Refusal(IntEnum):
    NOT_YOUR_TURN = 0
    OCCUPIED = 1
    OUT_OF_RANGE = 2
    PAUSED = 3
    NO_GAME = 4
    WRONG_TURN = 5
    TOO_LONG = 6
    TOO_FAST = 7
    SYNTAX = 8
    IN_GAME = 9
    NO_REMATCH = 10
    NO_PLAYER = 12
    UNSUPPORTED = 13
    BAD_NAME = 14
    BAD_VARIANT = 15
    ROOM_FULL = 16
    ROOM_VARIANT = 17
    NO_TOURNAMENT = 20
