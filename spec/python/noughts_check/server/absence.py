"""Pausing for an absent player, rejoining, and absences that run out (game.md, section 7)."""

import secrets
import time
from dataclasses import replace

from noughts_client import farewells, to_client, to_server

from ..checks import PATIENCE, Checklist, Skip, Stage
from ..protocol import UNKNOWN_FAREWELL, Abortion, Ending, Leaving, O, Refusal, X
from .player import Identity, Player
from .refereeing import LONGEST_WAIT
from .table import Table
from .trial import ServerTrial

CHECKS: Checklist[ServerTrial] = Checklist()

_SILENT_AFTER = 2.0


async def let_o_step_away(table: Table) -> to_client.Paused:
    table.o.leave(farewells.Absent())
    table.set_cause("the farewell Absent from O")
    return await table.x.expect(to_client.Paused, mark=O)


async def let_absence_run_out(table: Table) -> None:
    if table.game.rejoin_ms / 1000 > LONGEST_WAIT:
        raise Skip("the server's rejoin time is over 60 s")
    began = time.monotonic()
    wait = (await let_o_step_away(table)).wait_ms / 1000
    x = table.x
    x.cause += ", who does not come back"
    expected = "Over (absent) and Left, or Left and Over (forfeit)"
    got = [await x.read(expected, wait + PATIENCE), await x.read(expected)]
    # With details, Over is followed by Away for each player who is not heard.
    if got[1] == to_client.Away(O, True):
        got[1] = await x.read(expected)
    left = to_client.Left(O, Leaving.GONE)
    # Which of the two it is depends on a setting that no message reveals.
    as_draw = [to_client.Over(None, Ending.ABSENT), left]
    as_forfeit = [left, to_client.Over(X, Ending.FORFEIT)]
    if got not in (as_draw, as_forfeit):
        raise x.failure(expected, got)
    if (waited := time.monotonic() - began) < wait - 0.5:
        raise x.failure(f"Over after the {wait:g} s that Paused gave", f"it after {waited:.1f} s")


async def let_o_miss_the_end(table: Table) -> None:
    """Play a whole game, and close O's connection with its Over unacknowledged."""
    table.o.connection.withhold_acknowledgements()
    await table.let_x_win()
    table.o.leave(farewells.Absent())
    table.set_cause("the farewell Absent from O, after Over")
    await table.x.expect(to_client.Left, mark=O, how=Leaving.GONE)


async def sign_o_in_again(trial: ServerTrial, table: Table) -> Player:
    """Bring O back after the game has ended."""
    back = await trial.sign_in(replace(table.o.identity, attempt=2, reconnect=True, ready=False))
    back.cause = "a SignIn from O, who missed the end of a game"
    return back


async def _expect_rejoin(trial: ServerTrial, table: Table, identity: Identity) -> None:
    """Sign O in again, in a game of three moves and one Chat."""
    instance = table.o.welcome.instance
    back = table.seats[O] = await trial.sign_in(identity, seated=True)
    if back.welcome.instance != instance:
        raise back.failure(f"a Welcome with instance={instance}, as before", back.welcome)
    await back.expect(to_client.Game, id=table.id, you=O)
    await table.expect_seats_and_history(back)
    await back.expect(to_client.Chat, mark=X, text="hello")
    # The snapshot may show the game still paused, and a second State then calls for the move.
    state = await back.expect(to_client.State, moved=None, turn=3, cells=table.position.packed())
    if state.mover != O:
        await table.expect_state(back, O)

    table.x.cause = "a SignIn from O, who was absent"
    await table.x.expect(to_client.Resumed, mark=O)
    await table.expect_state(table.x, O)
    back.send(table.move(2, 2))
    await table.x.expect(to_client.State, turn=4, mover=X)


async def _start_half_played(trial: ServerTrial) -> Table:
    table = await trial.start_game()
    await table.play((0, 0), (1, 1), (0, 1))
    table.send(X, to_server.Chat(table.id, "hello"))
    await table.all_expect(to_client.Chat)
    return table


@CHECKS.must("game 7", "2 s of silence brings Paused, and being heard brings Resumed and State")
async def silence_pauses(trial: ServerTrial) -> None:
    table = await trial.start_game()
    silent = table.o.connection
    await silent.settle()
    silent.is_automatic = False
    table.set_cause("nothing from O")
    await table.x.expect(to_client.Paused, mark=O)
    if (waited := time.monotonic() - silent.last_sent_at) < _SILENT_AFTER - 0.2:
        raise table.x.failure("Paused after 2 s", f"it after {waited:.1f} s")

    silent.is_automatic = True
    table.set_cause("a Ping from O, after a silence")
    await table.o.expect(to_client.Paused, mark=O)
    await table.all_expect(to_client.Resumed, mark=O)
    for player in table.seats.values():
        await table.expect_state(player, X)
    await table.play((0, 0))


@CHECKS.must("game 7", "While a game is paused a Move gets MoveRefused (paused), and Chat works")
async def move_paused(trial: ServerTrial) -> None:
    table = await trial.start_game()
    await let_o_step_away(table)
    await table.x.expect_refusal(table.move(0, 0), Refusal.PAUSED)
    await table.x.expect_refusal(replace(table.move(0, 0), turn=5), Refusal.PAUSED)
    table.send(X, to_server.Chat(table.id, "still here"))
    await table.x.expect(to_client.Chat, text="still here")


@CHECKS.must("game 4", "Any reason in a Goodbye but the single byte 0 counts as Absent")
async def unknown_farewell(trial: ServerTrial) -> None:
    for reason in (b"", UNKNOWN_FAREWELL, bytes(2)):
        table = await trial.start_game()
        table.o.connection.say_goodbye(reason)
        table.set_cause(f"a Goodbye from O with the reason [{reason.hex(' ')}]")
        await table.x.expect(to_client.Paused, mark=O)


@CHECKS.must("game 7", "A player who signs in again gets the snapshot, and the table Resumed")
async def rejoin(trial: ServerTrial) -> None:
    table = await _start_half_played(trial)
    await let_o_step_away(table)
    await _expect_rejoin(trial, table, replace(table.o.identity, attempt=2, reconnect=True))


@CHECKS.must("game 6", "After a crash, a new run with the same key is seated, though not `ready`")
async def rejoin_after_crash(trial: ServerTrial) -> None:
    table = await _start_half_played(trial)
    table.o.connection.stop()
    table.set_cause("nothing from O")
    await table.x.expect(to_client.Paused, mark=O)
    new_run = replace(table.o.identity, process=secrets.randbits(64), ready=False)
    await _expect_rejoin(trial, table, new_run)


@CHECKS.must("game 7", "Nothing pauses after Over: a closed connection brings Left")
async def absent_after_game(trial: ServerTrial) -> None:
    await let_o_miss_the_end(await trial.start_game())


@CHECKS.should("game 6", "An Over that was never acknowledged brings Aborted at the next SignIn")
async def missed_over(trial: ServerTrial) -> None:
    table = await trial.start_game()
    await let_o_miss_the_end(table)
    back = await sign_o_in_again(trial, table)
    # Synced comes straight away in its place if there is no news.
    back.connection.send(to_server.MESSAGES.encode(to_server.Sync()))
    await back.expect(to_client.Aborted, why=Abortion.EXPIRED)


@CHECKS.must("game 7", "An absence that runs out ends the game, and brings Aborted", Stage.SLOW)
async def absence_runs_out(trial: ServerTrial) -> None:
    table = await trial.start_game()
    await let_absence_run_out(table)
    back = await sign_o_in_again(trial, table)
    await back.expect(to_client.Aborted, why=Abortion.EXPIRED)
    await back.connection.settle()
    again = await trial.sign_in(replace(back.identity, attempt=3))
    again.cause = "a SignIn after the news of a missed game was acknowledged"
    await again.expect_nothing_more()
