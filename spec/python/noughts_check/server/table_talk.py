"""Chat, rematches, Find and Top (game.md, sections 5, 7 and 9)."""

from noughts_client import to_client, to_server

from ..checks import Checklist
from ..position import CLASSIC
from ..protocol import Leaving, O, Refusal, X
from .table import Table
from .trial import ServerTrial

CHECKS: Checklist[ServerTrial] = Checklist()

_CHAT_BURST = 20


@CHECKS.must("game 5", "Chat reaches the whole table, cleaned of controls and outer white space")
async def chat(trial: ServerTrial) -> None:
    table = await trial.start_game()
    longest = "e\u0301" * 20
    for text, cleaned in ((longest, longest), (" a\x1bb\u202ec\u2028d\n", "a bc d")):
        table.send(O, to_server.Chat(table.id, text))
        await table.all_expect(to_client.Chat, mark=O, text=cleaned)


@CHECKS.must("game 7", "Chat is Refused with no-game, too-long or syntax, and no-game comes first")
async def chat_refusals(trial: ServerTrial) -> None:
    table = await trial.start_game()
    for game, text, why in (
        (table.id, "a" * 21, Refusal.TOO_LONG),
        (table.id, "a" + "\u0301" * 256, Refusal.TOO_LONG),
        (table.id, " \u202e ", Refusal.SYNTAX),
        (table.id + 1, "", Refusal.NO_GAME),
    ):
        await table.x.expect_refusal(to_server.Chat(game, text), why)
    table.o.cause = "Chats from X that were refused"
    await table.o.expect_nothing_more()


@CHECKS.must("game 9", "Chat beyond a burst of 20 is Refused (too-fast), but a Move is not")
async def chat_rate(trial: ServerTrial) -> None:
    table = await trial.start_game()
    # So many that a server would need 20 s over them to let them all through rightly.
    count = 3 * _CHAT_BURST
    table.x.send(*[to_server.Chat(table.id, "hi")] * count)
    table.x.cause = f"{count} Chats at once"
    for _ in range(_CHAT_BURST):
        await table.x.expect(to_client.Chat)
    expected = "Chat or Refused(why=too_fast)"
    refusals = 0
    for _ in range(count - _CHAT_BURST):
        answer = await table.x.read(expected)
        if answer == to_client.Refused(Refusal.TOO_FAST):
            refusals += 1
        elif not isinstance(answer, to_client.Chat):
            raise table.x.failure(expected, answer)
    if not refusals:
        raise table.x.failure("Refused(why=too_fast) for some", f"{count} Chats")
    table.x.send(table.move(0, 0))
    await table.x.expect(to_client.State, turn=1)


@CHECKS.must("game 7", "Find and Rematch are Refused (in-game) while playing")
async def in_game(trial: ServerTrial) -> None:
    table = await trial.start_game()
    await table.x.expect_refusal(to_server.Find(), Refusal.IN_GAME)
    await table.x.expect_refusal(to_server.Rematch(table.id), Refusal.IN_GAME)
    await table.x.expect_refusal(to_server.Rematch(table.id + 1), Refusal.NO_GAME)


@CHECKS.must("game 7", "Rematch brings one Offer, and from all a new game with marks rotated")
async def rematch(trial: ServerTrial) -> None:
    table = await trial.start_game()
    await table.let_x_win()
    table.send(X, to_server.Rematch(table.id))
    await table.all_expect(to_client.Offer, mark=X)
    table.send(X, to_server.Rematch(table.id))
    await table.x.expect_nothing_more()
    table.send(O, to_server.Rematch(table.id))
    await table.all_expect(to_client.Offer, mark=O)

    second = Table(CLASSIC)
    await second.expect_start([table.x, table.o])
    if second.x is not table.o:
        raise table.o.failure("a Game in which O has become X", second.game)


@CHECKS.should("game 3", "Game ids rise")
async def game_ids(trial: ServerTrial) -> None:
    table = await trial.start_game()
    # Twelve random ids would rise once in 479 million runs.
    for _ in range(11):
        table.send(X, to_server.Resign(table.id))
        await table.all_expect(to_client.Left)
        await table.all_expect(to_client.Over)
        for mark in (X, O):
            table.send(mark, to_server.Rematch(table.id))
            await table.all_expect(to_client.Offer)
        last, table = table, Table(CLASSIC)
        await table.expect_start([last.x, last.o])
        if table.id <= last.id:
            raise last.o.failure(f"a Game with an id above {last.id}", table.game)


@CHECKS.must("game 7", "Find leaves a finished table, after which Rematch is Refused (no-rematch)")
async def find_after_game(trial: ServerTrial) -> None:
    table = await trial.start_game()
    await table.let_x_win()
    table.send(O, to_server.Find())
    await table.o.expect(to_client.Waiting)
    await table.x.expect(to_client.Left, mark=O, how=Leaving.GONE)
    await table.x.expect_refusal(to_server.Rematch(table.id), Refusal.NO_REMATCH)


@CHECKS.must("game 7", "Top gets up to ten TopRows, ranked by points, and TopEnd")
async def top(trial: ServerTrial) -> None:
    table = await trial.start_game()
    await table.let_x_win()
    await table.x.rating_after(table.id)
    table.x.send(to_server.Top())
    rows = await table.x.expect_list(to_client.TopRow, to_client.TopEnd)
    if not 1 <= len(rows) <= 10:
        raise table.x.failure("1 to 10 TopRows, since this player has points", rows)
    for row in rows:
        if row.rank != 1 + sum(other.points > row.points for other in rows):
            raise table.x.failure("each rank to be 1 + the number with more points", rows)
