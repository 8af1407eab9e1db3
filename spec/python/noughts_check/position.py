"""The checker's own record of a game's moves."""

from noughts_client.board import Cell, Played, Rule, Variant, Win

CLASSIC = Variant(3, 2, Rule(Win.LINE))


class Position:
    def __init__(self, variant: Variant) -> None:
        self.variant = variant
        self.moves: list[Played] = []

    @property
    def turn(self) -> int:
        return len(self.moves)

    @property
    def mover(self) -> int:
        """Whose turn it is, as long as nobody has left."""
        return self.turn % self.variant.players + 1

    def play(self, cell: Cell) -> Played:
        self.moves.append(Played(self.mover, cell))
        return self.moves[-1]

    def empty_cells(self) -> list[Cell]:
        taken = {move.cell for move in self.moves}
        size = self.variant.size
        cells = (Cell(row, col) for row in range(size) for col in range(size))
        return [cell for cell in cells if cell not in taken]

    def packed(self) -> list[int]:
        """The board as a State's `cells`: two cells a byte, the first in the high bits."""
        size = self.variant.size
        cells = [0] * ((size * size + 1) // 2)
        for move in self.moves:
            index, is_second = divmod(move.cell.row * size + move.cell.col, 2)
            cells[index] |= move.mark if is_second else move.mark << 4
        return cells

    def has_line(self, mark: int) -> bool:
        """Whether the mark holds a whole row, column or long diagonal."""
        held = [move.cell for move in self.moves if move.mark == mark]
        size = self.variant.size
        counts = [sum(cell.row == index for cell in held) for index in range(size)]
        counts += [sum(cell.col == index for cell in held) for index in range(size)]
        counts.append(sum(cell.row == cell.col for cell in held))
        counts.append(sum(cell.row + cell.col == size - 1 for cell in held))
        return size in counts
