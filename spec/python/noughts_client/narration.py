"""Lines for a person to read. Text from the server reaches the terminal only through here."""

from . import farewells, to_client
from .board import SYMBOLS
from .errors import Malformed

_ENDINGS = ("line", "corners", "forfeit", "full", "absent")
_ABORTIONS = ("expired", "restart")
_VERDICTS = ("won", "lost", "removed", "cancelled")
_REFUSALS = (
    "not-your-turn",
    "occupied",
    "out-of-range",
    "paused",
    "no-game",
    "wrong-turn",
    "too-long",
    "too-fast",
    "syntax",
    "in-game",
    "no-rematch",
)


def describe(message: object) -> str | None:
    """Return a line about a message from the server, if it deserves one."""
    match message:
        case to_client.Welcome(seated=seated):
            return "signed in, back at a table" if seated else "signed in"
        case to_client.Rating(points, rank):
            return f"rating: {points} points, rank {rank}"
        case to_client.Waiting():
            return "waiting"
        case to_client.Game(id, variant, you):
            return f"game {id}: size {variant.size}, you are {SYMBOLS[you]}"
        case to_client.Seat(mark, rank, name):
            return f"seat {SYMBOLS[mark]}: {_harmless(name)}, rank {rank}"
        case to_client.Chat(mark, text):
            return f"chat {SYMBOLS[mark]}: {_harmless(text)}"
        case to_client.Paused(mark):
            return f"paused: {SYMBOLS[mark]} is absent"
        case to_client.Resumed(mark):
            return f"resumed: {SYMBOLS[mark]} is back"
        case to_client.Left(mark):
            return f"left: {SYMBOLS[mark]}"
        case to_client.Over(winner, ending):
            result = f"{SYMBOLS[winner]} wins" if winner else "draw"
            return f"over: {result} ({_name(_ENDINGS, ending)})"
        case to_client.Aborted(why):
            return f"aborted: {_name(_ABORTIONS, why)}"
        case to_client.MoveRefused(why=why) | to_client.Refused(why):
            return f"refused: {_name(_REFUSALS, why)}"
        case to_client.Round(number):
            return f"round {number}"
        case to_client.Tournament(verdict):
            return f"tournament: {_name(_VERDICTS, verdict)}"
        case to_client.Note(text):
            return f"note: {_harmless(text)}"
    return None


def describe_board(marks: list[int], size: int, mover: int | None) -> str:
    symbols = "".join(SYMBOLS[mark] for mark in marks)
    rows = "/".join(symbols[start : start + size] for start in range(0, len(symbols), size))
    return f"board {rows}" + (f" {SYMBOLS[mover]} to move" if mover else "")


def describe_farewell(reason: bytes) -> str:
    if not reason:
        return "no reason"
    try:
        farewell = farewells.MESSAGES.decode(reason)
    except Malformed:
        farewell = None
    return type(farewell).__name__ if farewell else f"farewell {reason.hex()}"


def _name(names: tuple[str, ...], code: int) -> str:
    return names[code] if code < len(names) else f"code {code}"


def _harmless(text: str) -> str:
    return "".join(char if char.isprintable() else "\ufffd" for char in text)
