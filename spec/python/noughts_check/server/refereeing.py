"""Moves, wins, points and the clock (game.md, sections 5 and 7)."""

import time
from dataclasses import replace

from noughts_client import farewells, to_client, to_server
from noughts_client.board import Cell, Rule, Variant, Win

from ..checks import PATIENCE, Checklist, Skip, Stage
from ..protocol import A, Capability, Ending, Leaving, O, Refusal, X
from .player import Player
from .trial import ServerTrial

CHECKS: Checklist[ServerTrial] = Checklist()

# The longest timer of a server's that a check waits for, so that a run stays under two minutes.
LONGEST_WAIT = 60.0
_CLOCK_GRACE = 3.0


async def _expect_points(player: Player, game: int, points: int, change: int) -> None:
    rating = await player.rating_after(game)
    if (rating.points, rating.after) != (points, to_client.After(game, change)):
        raise player.failure(f"a Rating with points={points} and change={change}", rating)


@CHECKS.must("game 7", "A full room gets a snapshot, and each Move brings the table a State")
async def moves(trial: ServerTrial) -> None:
    table = await trial.start_game()
    await table.play((0, 1), (2, 2), (1, 0))


@CHECKS.must("game 7", "A Move out of turn gets MoveRefused (not-your-turn)")
async def move_not_your_turn(trial: ServerTrial) -> None:
    table = await trial.start_game()
    await table.o.expect_refusal(table.move(0, 0), Refusal.NOT_YOUR_TURN)
    await table.play((0, 0))


@CHECKS.must("game 7", "A Move on a mark gets MoveRefused (occupied)")
async def move_occupied(trial: ServerTrial) -> None:
    table = await trial.start_game()
    await table.play((1, 1))
    await table.o.expect_refusal(table.move(1, 1), Refusal.OCCUPIED)
    await table.play((0, 0))


@CHECKS.must("game 7", "A Move off the board gets MoveRefused (out-of-range)")
async def move_out_of_range(trial: ServerTrial) -> None:
    table = await trial.start_game()
    for cell in ((0, 3), (3, 0), (255, 255)):
        await table.x.expect_refusal(table.move(*cell), Refusal.OUT_OF_RANGE)
    await table.play((0, 0))


@CHECKS.must("game 7", "A Move for another turn, or sent twice, gets MoveRefused (wrong-turn)")
async def move_wrong_turn(trial: ServerTrial) -> None:
    table = await trial.start_game()
    first = table.move(0, 0)
    await table.x.expect_refusal(replace(first, turn=1), Refusal.WRONG_TURN)
    await table.play((0, 0), (1, 1))
    await table.x.expect_refusal(first, Refusal.WRONG_TURN)
    await table.play((2, 2))


@CHECKS.must("game 7", "A Move for another game, or from a stranger, gets MoveRefused (no-game)")
async def move_no_game(trial: ServerTrial) -> None:
    table, stranger = await trial.start_game(), await trial.sign_in()
    await stranger.expect_refusal(table.move(0, 0), Refusal.NO_GAME)
    await table.x.expect_refusal(replace(table.move(0, 0), game=table.id + 1), Refusal.NO_GAME)
    await table.let_x_win()
    await table.o.expect_refusal(table.move(2, 2), Refusal.NO_GAME)


@CHECKS.must("game 7", "A Move with several faults is refused for the first in the stated order")
async def move_refusal_order(trial: ServerTrial) -> None:
    table = await trial.start_game()
    await table.play((0, 0))
    worst = to_server.Move(table.id + 1, 7, Cell(9, 9))
    await table.x.expect_refusal(worst, Refusal.NO_GAME)
    await table.x.expect_refusal(replace(worst, game=table.id), Refusal.WRONG_TURN)
    await table.x.expect_refusal(table.move(9, 9), Refusal.NOT_YOUR_TURN)
    await table.x.expect_refusal(table.move(0, 0), Refusal.NOT_YOUR_TURN)


@CHECKS.must("game 5", "A whole row, column or long diagonal brings Over (line)")
async def win_line(trial: ServerTrial) -> None:
    for winner, cells in (
        (X, [(2, 0), (0, 0), (2, 1), (0, 1), (2, 2)]),
        (O, [(0, 0), (0, 1), (2, 2), (1, 1), (1, 0), (2, 1)]),
        (X, [(0, 2), (0, 0), (1, 1), (0, 1), (2, 0)]),
        # The last move also fills the board.
        (X, [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (2, 0), (2, 1), (1, 2), (2, 2)]),
    ):
        await (await trial.start_game()).play_to_end(cells, winner, Ending.LINE)


@CHECKS.must("game 5", "With the rule corners, four corners win and a line does not")
async def win_corners(trial: ServerTrial) -> None:
    table = await trial.start_game(Variant(3, 2, Rule(Win.CORNERS)))
    cells = [(0, 0), (1, 0), (0, 2), (1, 1), (2, 0), (1, 2), (2, 2)]
    await table.play_to_end(cells, X, Ending.CORNERS)


# X joins a pair and a single into a run of four. O then makes a run of three.
_FOUR_THEN_THREE = [(0, 0), (4, 0), (0, 1), (3, 1), (0, 3), (4, 4), (0, 2), (2, 2)]


@CHECKS.must("game 5", "With the rule at least K, a longer run wins")
async def win_at_least(trial: ServerTrial) -> None:
    table = await trial.start_game(Variant(5, 2, Rule(Win.AT_LEAST, 3)))
    await table.play_to_end(_FOUR_THEN_THREE[:-1], X, Ending.LINE)


@CHECKS.must("game 5", "With the rule exactly K, a run of K wins and a longer one does not")
async def win_exactly(trial: ServerTrial) -> None:
    table = await trial.start_game(Variant(5, 2, Rule(Win.EXACTLY, 3)))
    await table.play_to_end(_FOUR_THEN_THREE, O, Ending.LINE)


@CHECKS.must("game 5", "A full board with no win brings Over (full), and 2 points each")
async def draw(trial: ServerTrial) -> None:
    table = await trial.start_game()
    cells = [(0, 0), (0, 1), (0, 2), (1, 1), (1, 0), (1, 2), (2, 1), (2, 0), (2, 2)]
    await table.play_to_end(cells, None, Ending.FULL)
    for player in table.seats.values():
        await _expect_points(player, table.id, points=2, change=2)


@CHECKS.must("game 7", "A Rating follows the game: +5 for a win, and never below 0 for a loss")
async def points(trial: ServerTrial) -> None:
    table = await trial.start_game()
    await table.let_x_win()
    await _expect_points(table.x, table.id, points=5, change=5)
    await _expect_points(table.o, table.id, points=0, change=0)
    again = await trial.sign_in(replace(table.x.identity, attempt=2, ready=False, room=None))
    if again.rating.points != 5:
        raise again.failure("a Rating with the winner's 5 points", again.rating)


@CHECKS.must("game 7", "Resign brings Left (resigned) and Over (forfeit), with no State")
async def resign(trial: ServerTrial) -> None:
    table = await trial.start_game()
    table.send(O, to_server.Resign(table.id))
    await table.all_expect(to_client.Left, mark=O, how=Leaving.RESIGNED)
    await table.all_expect(to_client.Over, winner=X, ending=Ending.FORFEIT)
    await table.o.expect_refusal(to_server.Resign(table.id), Refusal.NO_GAME)


@CHECKS.must("game 7", "The farewell Quit brings Left (gone) and Over (forfeit)")
async def quit_forfeits(trial: ServerTrial) -> None:
    table = await trial.start_game()
    table.x.leave(farewells.Quit())
    table.set_cause("the farewell Quit from X")
    await table.o.expect(to_client.Left, mark=X, how=Leaving.GONE)
    await table.o.expect(to_client.Over, winner=O, ending=Ending.FORFEIT)


@CHECKS.must("game 7", "Three players move in order, and play on when the mover resigns")
async def three_players(trial: ServerTrial) -> None:
    table = await trial.start_game(Variant(4, 3, Rule(Win.LINE)))
    await table.play((0, 0), (1, 1), (2, 2), (3, 3))
    table.send(O, to_server.Resign(table.id))
    await table.all_expect(to_client.Left, mark=O, how=Leaving.RESIGNED)
    for player in table.seats.values():
        await table.expect_state(player, A)


@CHECKS.must("game 7", "The server moves for a player 3 s after their clock runs out", Stage.SLOW)
async def clock(trial: ServerTrial) -> None:
    began = time.monotonic()
    table = await trial.start_game(capabilities=Capability.BANKS)
    turn_time = table.first_state.clock_ms / 1000
    if table.banks or not table.game.auto_move or not 0 < turn_time <= LONGEST_WAIT:
        raise Skip("it needs a turn time of at most 60 s, with `auto_move` and no banks")
    table.set_cause(f"no Move, with {turn_time:g} s on the clock")
    timeout = turn_time + _CLOCK_GRACE + PATIENCE
    state = await table.o.expect(to_client.State, timeout, turn=1, mover=O)
    if state.moved is None or state.moved.mark != X:
        raise table.o.failure("a State with a move of X's", state)
    if (waited := time.monotonic() - began) < turn_time + _CLOCK_GRACE - 0.5:
        raise table.o.failure("a move 3 s after the clock ran out", f"one after {waited:.1f} s")
