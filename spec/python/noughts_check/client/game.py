"""What game.md asks of a client."""

from contextlib import suppress

from noughts_client import farewells, to_client

from .. import describe
from ..checks import PATIENCE, Checklist, Failure, Skip
from ..protocol import (
    UNKNOWN_CAPABILITIES,
    UNKNOWN_FAREWELL,
    UNKNOWN_TO_CLIENT,
    Abortion,
    O,
    Refusal,
    X,
)
from .guest import GAME_ID, Guest
from .trial import ClientTrial

CHECKS: Checklist[ClientTrial] = Checklist()

_UNKNOWN_CODE = 0xEE
# A client that dials again does so at once, or within a second or so.
_REDIAL_TIME = 3.0


async def _reconnect(trial: ClientTrial, old: Guest) -> Guest:
    """Close with an empty reason, and return the client's next connection."""
    await old.connection.settle()
    old.connection.say_goodbye(b"")
    if not (call := await trial.find_call(PATIENCE)):
        raise Skip("the client does not dial again")
    return await trial.sign_in(call)


async def _expect_no_redial(trial: ClientTrial, reason: bytes) -> None:
    (await trial.open()).say_goodbye(reason)
    if await trial.find_call(_REDIAL_TIME):
        raise Failure(describe.goodbye(reason), "no new handshake", "a Hello with a new id")


@CHECKS.must("game 6", "The first message is SignIn, with `reconnect` false")
async def sign_in_first(trial: ClientTrial) -> None:
    guest = await trial.sign_in()
    if guest.sign_in.reconnect:
        expected = "a SignIn with reconnect=False"
        raise Failure("a first handshake", expected, describe.message(guest.sign_in))


@CHECKS.must("game 6", "A later SignIn has the same `process`, a greater `attempt` and `reconnect`")
async def sign_in_again(trial: ClientTrial) -> None:
    old = await trial.welcome()
    first, second = old.sign_in, (await _reconnect(trial, old)).sign_in
    if second.process != first.process or second.attempt <= first.attempt or not second.reconnect:
        expected = f"SignIn(process={first.process}, attempt above {first.attempt}, reconnect=True)"
        raise Failure("Welcome, then an empty Goodbye", expected, describe.message(second))


@CHECKS.must("game 7", "Each State that names the client gets a Move for that game and turn")
async def moves(trial: ClientTrial) -> None:
    await (await trial.welcome()).play_to_end()


@CHECKS.must("game 7", "A snapshot may come at any time, and replaces all that the client knew")
async def snapshot(trial: ClientTrial) -> None:
    guest = await trial.welcome()
    # The client is sent no State for its own move or for X's answer, as when it falls behind.
    guest.position.play(await guest.expect_to_play())
    guest.position.play(guest.position.empty_cells()[0])
    guest.send_snapshot()
    await guest.expect_move()


@CHECKS.must("game 7", "After Paused and Resumed, a State that calls for the turn gets a Move")
async def pause(trial: ClientTrial) -> None:
    guest = await trial.welcome()
    await guest.expect_to_play()
    # The Move crossed the pause on its way, so the same turn is called for again.
    guest.send(
        to_client.Paused(X, 30_000),
        to_client.MoveRefused(GAME_ID, guest.position.turn, Refusal.PAUSED),
        to_client.Resumed(X, 30_000),
        guest.state(None, O),
    )
    await guest.expect_move()


@CHECKS.must("game 8", "A client that is welcomed back as `seated` plays on from the snapshot")
async def rejoin(trial: ClientTrial) -> None:
    old = await trial.welcome()
    old.play(await old.expect_to_play())
    new = await _reconnect(trial, old)
    new.position = old.position
    new.welcome(seated=True)
    await new.expect_to_play()


@CHECKS.must("game 1", "A message with an unknown tag is skipped, even before Welcome")
async def unknown_message(trial: ClientTrial) -> None:
    guest = await trial.sign_in()
    guest.send(UNKNOWN_TO_CLIENT)
    guest.welcome()
    await guest.make_wait()
    # The second is as long as the transport allows.
    guest.send(UNKNOWN_TO_CLIENT[:1], UNKNOWN_TO_CLIENT.ljust(1100, b"\xff"))
    await guest.expect_to_play()


@CHECKS.must("game 1", "A code with an unknown value is accepted")
async def unknown_code(trial: ClientTrial) -> None:
    guest = await trial.sign_in()
    guest.welcome()
    await guest.make_wait()
    guest.send(to_client.Refused(_UNKNOWN_CODE))
    guest.play(await guest.expect_to_play())
    guest.send(to_client.MoveRefused(GAME_ID, 1, _UNKNOWN_CODE))
    guest.play_as_x()
    await guest.expect_move()


@CHECKS.must("game 6", "Unknown capability bits in Welcome are ignored")
async def unknown_capabilities(trial: ClientTrial) -> None:
    guest = await trial.sign_in()
    guest.welcome(UNKNOWN_CAPABILITIES)
    await guest.make_wait()
    await guest.expect_to_play()


@CHECKS.must("game", "An Aborted that comes before any Game does not stop the client")
async def early_aborted(trial: ClientTrial) -> None:
    guest = await trial.sign_in()
    guest.welcome()
    guest.send(to_client.Aborted(Abortion.EXPIRED), to_client.Note("Your last game was drawn"))
    await guest.make_wait()
    await guest.expect_to_play()


@CHECKS.should("game 1", "A malformed message makes the client leave with the farewell Absent")
async def malformed_message(trial: ClientTrial) -> None:
    guest = await trial.welcome()
    connection = guest.connection
    guest.send_snapshot()
    guest.send(to_client.MESSAGES.encode(guest.state(None, X)) + b"\0")
    await connection.inbox.find(lambda each: each is connection.goodbye)
    absent = farewells.MESSAGES.encode(farewells.Absent())
    if not connection.goodbye or connection.goodbye.reason != absent:
        got = connection.describe_latest(0)
        raise Failure("a State with a byte left over", describe.goodbye(absent), got)


@CHECKS.must("game 4", "After the farewell Replaced the client does not dial again")
async def farewell_known(trial: ClientTrial) -> None:
    await _expect_no_redial(trial, farewells.MESSAGES.encode(farewells.Replaced()))


@CHECKS.must("game 4", "After an unknown farewell the client does not dial again")
async def farewell_unknown(trial: ClientTrial) -> None:
    await _expect_no_redial(trial, UNKNOWN_FAREWELL)


@CHECKS.must("game 4", "After a malformed farewell the client does not dial again")
async def farewell_malformed(trial: ClientTrial) -> None:
    # Shutdown with a byte left over, which a client that reads only the tag would dial after.
    await _expect_no_redial(trial, farewells.MESSAGES.encode(farewells.Shutdown()) + b"\0")


@CHECKS.should("game 8", "After the farewell Shutdown the client dials again")
async def shutdown_redial(trial: ClientTrial) -> None:
    (await trial.open()).say_goodbye(farewells.MESSAGES.encode(farewells.Shutdown()))
    await trial.expect_call("the farewell Shutdown")


@CHECKS.must("game 5", "Text in a Note, Seat or Chat does not control the client's terminal")
async def terminal_text(trial: ClientTrial) -> None:
    # Each sets the window's title, to a word that the client would not write by itself.
    sequences = {kind: f"\x1b]0;{kind}?\x07" for kind in ("Note", "Seat", "Chat")}
    guest = await trial.welcome()
    guest.send(to_client.Note(sequences["Note"]))
    guest.send_snapshot(opponent=sequences["Seat"])
    guest.send(to_client.Chat(X, sequences["Chat"]))
    guest.play_as_x()
    # Leaving over such a name is as good as showing it safely, so no Move is demanded.
    with suppress(Failure):
        await guest.expect_move()
    # A client that holds its output back writes it when it exits.
    guest.connection.say_goodbye(farewells.MESSAGES.encode(farewells.Replaced()))
    await trial.program.wait_for_exit(2.0)
    for kind, sequence in sequences.items():
        # Removing only the closing bell would still leave the terminal reading a title.
        if sequence[:-1].encode() in trial.program.output:
            sent = f"a {kind} with the text {sequence!r}"
            raise Failure(sent, "output without that escape sequence", "it, unchanged")
