"""The capabilities other than the lobby, as far as an ordinary player can see them."""

from noughts_client import farewells, from_host, to_client, to_server

from ..checks import Checklist, Skip, Stage
from ..protocol import Abortion, Capability, O, Refusal
from ..trial import fresh_name
from .absence import let_absence_run_out, let_o_miss_the_end, sign_o_in_again
from .player import Identity, Player
from .table import Table
from .trial import ServerTrial

CHECKS: Checklist[ServerTrial] = Checklist()


async def _expect_recap(player: Player, table: Table) -> None:
    await player.expect(to_client.Recap)
    await player.expect(to_client.Game, id=table.id, you=O)
    await table.expect_seats_and_history(player)
    await player.expect_list(to_client.Left, to_client.State)
    await player.expect(to_client.Over)


@CHECKS.must("game 10", "Welcome's capabilities are among those of the SignIn")
async def capabilities_agreed(trial: ServerTrial) -> None:
    for capability in Capability:
        player = await trial.sign_in(Identity(capabilities=capability))
        if player.welcome.capabilities not in (0, capability):
            raise player.failure(f"capabilities={capability.value} or 0", player.welcome)


@CHECKS.must("game 7", "With details, silence after Over brings Away, and so does being heard")
async def details_away(trial: ServerTrial) -> None:
    await trial.sign_in_with(Capability.DETAILS)
    table = await trial.start_game(capabilities=Capability.DETAILS)
    await table.let_x_win()
    table.o.connection.is_automatic = False
    table.set_cause("nothing from O, after Over")
    await table.x.expect(to_client.Away, mark=O, is_away=True)
    table.o.connection.is_automatic = True
    table.set_cause("a Ping from O, after a silence")
    await table.x.expect(to_client.Away, mark=O, is_away=False)


@CHECKS.must("game 6", "With details, an Over that was never acknowledged brings Recap")
async def details_recap(trial: ServerTrial) -> None:
    await trial.sign_in_with(Capability.DETAILS)
    table = await trial.start_game(capabilities=Capability.DETAILS)
    await let_o_miss_the_end(table)
    back = await sign_o_in_again(trial, table)
    await _expect_recap(back, table)
    await back.expect_nothing_more()


@CHECKS.must("game 6", "With details, an absence that ended the game brings Recap", Stage.SLOW)
async def details_recap_absent(trial: ServerTrial) -> None:
    await trial.sign_in_with(Capability.DETAILS)
    table = await trial.start_game(capabilities=Capability.DETAILS)
    await table.play((1, 1))
    await let_absence_run_out(table)
    back = await sign_o_in_again(trial, table)
    await _expect_recap(back, table)
    await back.expect(to_client.Aborted, why=Abortion.EXPIRED)


@CHECKS.must("game 7", "With banks, each State follows a Banks, which bounds its clock")
async def banks(trial: ServerTrial) -> None:
    await trial.sign_in_with(Capability.BANKS)
    table = await trial.start_game(capabilities=Capability.BANKS)
    if not table.banks:
        raise Skip("the server's games have no time banks")
    table.x.send(table.move(0, 0))
    state = await table.x.expect(to_client.State, mover=O)
    latest = table.banks
    if not latest or len(latest.ms) != 2 or state.clock_ms > latest.ms[O - 1]:
        expected = "Banks for two seats, then a State whose clock is at most O's bank"
        raise table.x.failure(expected, [latest, state])


@CHECKS.must("hosted", "Tournaments gets a list, and an unknown code Refused (no-tournament)")
async def hosted_lists(trial: ServerTrial) -> None:
    player = await trial.sign_in_with(Capability.HOSTED)
    player.send(to_server.Tournaments())
    await player.expect_list(to_client.Tournaments, to_client.TournamentsEnd)
    for code in (fresh_name(), None):
        await player.expect_refusal(to_server.Standings(code), Refusal.NO_TOURNAMENT)


@CHECKS.must("admin", "Tag 127 from another key gets NotHost, or after SignIn Refused")
async def not_host(trial: ServerTrial) -> None:
    # No bit announces the host's protocol, but a server that has moderation has a host.
    player = await trial.sign_in_with(Capability.MODERATION)
    # Status changes nothing, even on a server that wrongly carries it out.
    request = from_host.encode(from_host.Status())
    await player.expect_refusal(request, Refusal.UNSUPPORTED)
    stranger = await trial.connect()
    stranger.send(request)
    await stranger.expect_farewell(farewells.NotHost())
