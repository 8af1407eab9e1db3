"""The lobby (lobby.md). Each check is skipped unless the server offers that capability."""

from noughts_client import to_client, to_server
from noughts_client.board import Rule, Variant, Win

from ..checks import Checklist
from ..position import CLASSIC
from ..protocol import Capability, ChallengeEnd, Ending, O, Refusal, X
from ..trial import fresh_name
from .player import Identity, Player
from .table import Table
from .trial import ServerTrial

CHECKS: Checklist[ServerTrial] = Checklist()

LOBBY = Capability.LOBBY


def _seek(room: str | None, size: int | None = None) -> to_server.Seek:
    return to_server.Seek(size, None, None, room)


async def _challenge(challenger: Player, other: Player) -> None:
    challenger.send(to_server.Challenge(other.name, None, None))
    other.cause = challenger.cause
    await challenger.expect(to_client.Challenge, name=other.name, is_yours=True, variant=CLASSIC)
    await other.expect(to_client.Challenge, name=challenger.name, is_yours=False, variant=CLASSIC)


async def _expect_challenge_over(challenger: Player, other: Player, how: ChallengeEnd) -> None:
    challenger.cause = other.cause
    await challenger.expect(to_client.ChallengeOver, name=other.name, is_yours=True, how=how)
    await other.expect(to_client.ChallengeOver, name=challenger.name, is_yours=False, how=how)


async def _live_games(player: Player, room: str | None) -> list[int]:
    player.send(to_server.Games(room))
    pages = await player.expect_list(to_client.Live, to_client.LiveEnd)
    return [game.id for page in pages for game in page.games]


@CHECKS.must("lobby", "Seek gets Seeking and Waiting, and Idle gets Idle")
async def lobby_seek(trial: ServerTrial) -> None:
    player = await trial.sign_in_with(LOBBY)
    player.send(_seek(fresh_name(), size=4))
    await player.expect(to_client.Seeking, variant=Variant(4, 2, Rule(Win.LINE)))
    await player.expect(to_client.Waiting)
    player.send(to_server.Idle())
    await player.expect(to_client.Idle)


@CHECKS.must("lobby", "Seek is Refused: bad-name, bad-variant, room-full, room-variant, in-game")
async def lobby_seek_refusals(trial: ServerTrial) -> None:
    player = await trial.sign_in_with(LOBBY)
    table = await trial.start_game(capabilities=LOBBY)
    waiting = await trial.wait_in_room(Identity(room=fresh_name(), size=5))
    await player.expect_refusal(_seek("a b"), Refusal.BAD_NAME)
    await player.expect_refusal(_seek(fresh_name(), size=2), Refusal.BAD_VARIANT)
    await player.expect_refusal(_seek(table.x.identity.room), Refusal.ROOM_FULL)
    await player.expect_refusal(_seek(waiting.identity.room, size=4), Refusal.ROOM_VARIANT)
    await table.x.expect_refusal(_seek(fresh_name()), Refusal.IN_GAME)


@CHECKS.must("lobby", "Who gets up to 100 Players, best rank first, and PlayersEnd")
async def lobby_who(trial: ServerTrial) -> None:
    player = await trial.sign_in_with(LOBBY)
    player.send(to_server.Who())
    pages = await player.expect_list(to_client.Players, to_client.PlayersEnd)
    ranks = [row.rank for page in pages for row in page.rows]
    if not 1 <= len(ranks) <= 100 or ranks != sorted(ranks):
        raise player.failure("1 to 100 rows, best rank first", f"the ranks {ranks}")


@CHECKS.must("lobby", "A private game is hidden from Games and Watch without its room code")
async def lobby_privacy(trial: ServerTrial) -> None:
    stranger = await trial.sign_in_with(LOBBY)
    table = await trial.start_game()
    if table.id in await _live_games(stranger, None):
        raise stranger.failure("a list without the private game", f"game {table.id} in it")
    await stranger.expect_refusal(to_server.Watch(table.id, None), Refusal.NO_GAME)
    games = await _live_games(stranger, table.x.identity.room)
    # A full list may have had no room for a game as new as this one.
    if table.id not in games and len(games) < 100:
        raise stranger.failure(f"a list with game {table.id}", f"the games {games}")


@CHECKS.must("lobby", "A watcher gets a snapshot and each State, but no Chat and no seat")
async def lobby_watch(trial: ServerTrial) -> None:
    watcher = await trial.sign_in_with(LOBBY)
    table = await trial.start_game()
    await table.play((0, 0))
    watcher.send(to_server.Watch(table.id, table.x.identity.room))
    await watcher.expect(to_client.Watching, id=table.id, variant=CLASSIC)
    await table.expect_seats_and_history(watcher)
    await table.expect_state(watcher, O)
    await watcher.expect_refusal(table.move(1, 1), Refusal.NO_GAME)
    table.send(O, to_server.Chat(table.id, "for the table"))
    await table.all_expect(to_client.Chat)
    await table.play((1, 1))
    watcher.cause = "a Chat and a Move from O"
    await table.expect_state(watcher, X, after_move=True)


@CHECKS.must("lobby", "History lists a finished game, and Fetch gets its moves")
async def lobby_archive(trial: ServerTrial) -> None:
    await trial.sign_in_with(LOBBY)
    table = await trial.start_game(capabilities=LOBBY)
    await table.let_x_win()
    x = table.x
    await x.rating_after(table.id)
    x.send(to_server.History(None, None))
    pages = await x.expect_list(to_client.Past, to_client.PastEnd)
    games = [game for page in pages for game in page.games]
    if [(game.id, game.winner) for game in games] != [(table.id, X)]:
        raise x.failure(f"one game, {table.id}, won by X", games)
    x.send(to_server.Fetch(table.id, None))
    await x.expect(to_client.Archived, game=games[0])
    pieces = await x.expect_list(to_client.ArchivedMoves, to_client.ArchivedEnd)
    moves = [timed.played for piece in pieces for timed in piece.moves]
    if moves != table.position.moves:
        raise x.failure("the five moves that were played", moves)


@CHECKS.must("lobby", "A Challenge reaches both players, and Decline or Accept ends it")
async def lobby_challenge(trial: ServerTrial) -> None:
    challenger, other = await trial.sign_in_with(LOBBY), await trial.sign_in_with(LOBBY)
    await _challenge(challenger, other)
    other.send(to_server.Decline(challenger.name))
    await _expect_challenge_over(challenger, other, ChallengeEnd.DECLINED)
    await _challenge(challenger, other)
    other.send(to_server.Accept(challenger.name))
    await _expect_challenge_over(challenger, other, ChallengeEnd.ACCEPTED)
    await Table(CLASSIC).expect_start([challenger, other])


@CHECKS.must("lobby", "Challenge, Accept and Draw are Refused with no-player or unsupported")
async def lobby_refusals(trial: ServerTrial) -> None:
    player, old = await trial.sign_in_with(LOBBY), await trial.sign_in()
    await player.expect_refusal(to_server.Challenge(fresh_name(), None, None), Refusal.NO_PLAYER)
    await player.expect_refusal(to_server.Accept(old.name), Refusal.NO_PLAYER)
    await player.expect_refusal(to_server.Challenge(old.name, None, None), Refusal.UNSUPPORTED)
    room = fresh_name()
    new = await trial.wait_in_room(Identity(room=room, capabilities=LOBBY))
    table = Table(CLASSIC)
    await table.expect_start([new, await trial.wait_in_room(Identity(room=room))])
    await new.expect_refusal(to_server.Draw(table.id), Refusal.UNSUPPORTED)


@CHECKS.must("lobby", "Draw brings Proposed, and from all who are playing Over (agreed)")
async def lobby_draw(trial: ServerTrial) -> None:
    await trial.sign_in_with(LOBBY)
    table = await trial.start_game(capabilities=LOBBY)
    for mark in (X, O):
        table.send(mark, to_server.Draw(table.id))
        await table.all_expect(to_client.Proposed, mark=mark)
    await table.all_expect(to_client.Over, winner=None, ending=Ending.AGREED)
