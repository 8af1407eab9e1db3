"""Marks, cells and variants (game.md, sections 1, 3 and 5)."""

from dataclasses import dataclass
from enum import IntEnum

from .codec import U8, Codec, Reader, byte, record
from .errors import Malformed

SYMBOLS = ".XOABCDEF"


@dataclass(frozen=True)
class Cell:
    row: int
    col: int


@dataclass(frozen=True)
class Played:
    mark: int
    cell: Cell


class Win(IntEnum):
    LINE = 0
    CORNERS = 1
    AT_LEAST = 2
    EXACTLY = 3


@dataclass(frozen=True)
class Rule:
    win: Win
    run: int | None = None


@dataclass(frozen=True)
class Variant:
    size: int
    players: int
    rule: Rule

    def __post_init__(self) -> None:
        run = self.rule.run
        needed = run or (4 if self.rule.win is Win.CORNERS else self.size)
        if not (
            3 <= self.size <= 32
            and 2 <= self.players <= 8
            and (run is None or 3 <= run <= self.size)
            and needed <= -(-(self.size**2) // self.players)
        ):
            raise Malformed("not a valid variant")


def unpack_cells(cells: list[int], variant: Variant) -> list[int]:
    """Return one mark, or 0, for each cell in reading order."""
    area = variant.size**2
    marks = [half for pair in cells for half in divmod(pair, 16)][:area]
    if len(cells) != (area + 1) // 2 or max(marks) > variant.players:
        raise Malformed("a board that does not fit the variant")
    return marks


def _read_rule(reader: Reader) -> Rule:
    win = Win(byte(Win.LINE, Win.EXACTLY).read(reader))
    return Rule(win, U8.read(reader) if win >= Win.AT_LEAST else None)


def _write_rule(rule: Rule) -> bytes:
    return bytes([rule.win] if rule.run is None else [rule.win, rule.run])


MARK = byte(1, 8)
CELL = record(Cell, U8, U8)
PLAYED = record(Played, MARK, CELL)
RULE = Codec(_read_rule, _write_rule)
VARIANT = record(Variant, U8, U8, RULE)
