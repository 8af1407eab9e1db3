"""The client's part in delivery, liveness, moving and closing (transport.md, sections 6 and 7)."""

import asyncio
import secrets

from noughts_client.board import Rule, Variant, Win
from noughts_client.packets import Kind
from noughts_client.plaintext import Frame, Type

from .. import bad_link
from ..checks import Checklist, Failure, Stage
from ..connection import MESSAGE_WINDOW, Arrival, Connection
from .handshake import expect_new_ephemeral
from .trial import HOST, ClientTrial

CHECKS: Checklist[ClientTrial] = Checklist()

_SILENT_AFTER = 2.0


def _asks_for_answer(arrival: Arrival) -> bool:
    return arrival.has(Type.PING) or bool(arrival.messages)


async def _expect_pings(connection: Connection, when: str) -> None:
    """Pass on three short gaps in a row. A busy machine can stretch a gap, but hardly three."""
    await connection.settle()
    sent, expected = f"only answers, {when}", "a Ping well within every 2 s"
    last_at = None
    short_in_a_row = 0
    long_gaps: list[str] = []
    while short_in_a_row < 3:
        start = len(connection.arrivals)
        if not (ping := await connection.arrivals.find(_asks_for_answer, start)):
            raise Failure(sent, expected, connection.describe_latest(start))
        if last_at is not None and ping.at - last_at < _SILENT_AFTER - 0.1:
            short_in_a_row += 1
        elif last_at is not None:
            short_in_a_row = 0
            long_gaps.append(f"{ping.at - last_at:.1f} s")
        if len(long_gaps) == 3:
            raise Failure(sent, expected, f"gaps of {', '.join(long_gaps)}")
        last_at = ping.at
        # Pass over any copies of that Ping, which would make a seldom pinger's gaps look short.
        await asyncio.sleep(0.1)


@CHECKS.must("transport 7", "A client pings within every 2 s, waiting or playing", Stage.SLOW)
async def pings(trial: ClientTrial) -> None:
    guest = await trial.welcome()
    await _expect_pings(guest.connection, "while it waits for a game")
    guest.send_snapshot()
    await _expect_pings(guest.connection, "while its opponent is to move")


@CHECKS.must("transport 7", "A Challenge is answered with a Response of the same 8 bytes")
async def challenge(trial: ClientTrial) -> None:
    connection = await trial.open()
    for _ in range(2):
        await _expect_response(connection, secrets.token_bytes(8))


async def _expect_response(connection: Connection, token: bytes) -> None:
    await connection.repeat_until(
        lambda: connection.send_frames(Frame(Type.CHALLENGE, token)),
        lambda each: each.body(Type.RESPONSE) == token,
        f"Challenge {token.hex()}",
        f"Response {token.hex()}",
    )


@CHECKS.must("transport 4", "A Response is ignored")
async def response_ignored(trial: ClientTrial) -> None:
    guest = await trial.welcome()
    guest.connection.send_frames(Frame(Type.RESPONSE, bytes(8)))
    await guest.expect_to_play()


@CHECKS.should("transport 7", "Packets are accepted whatever their source address")
async def any_source(trial: ClientTrial) -> None:
    connection = await trial.open()
    connection.is_automatic = False
    frame = connection.queue(trial.harmless_message)
    elsewhere = trial.bind((HOST, 0))
    elsewhere.handlers[connection.id] = connection.receive
    elsewhere.send(connection.packet([frame]), connection.peer)
    sent = "a Message from another port"
    delivered = (await connection.ask_for_report(sent)).delivered
    if delivered != connection.next_sequence:
        raise Failure(sent, f"delivered={connection.next_sequence}", f"delivered={delivered}")


@CHECKS.must("transport 6", "At most 64 messages are unacknowledged, and the oldest is resent")
async def message_window(trial: ClientTrial) -> None:
    # X takes one corner first and never reaches the far ones, so nobody wins in 70 moves each.
    guest = await trial.welcome(Variant(13, 2, Rule(Win.CORNERS)))
    connection = guest.connection
    await connection.settle()
    connection.withhold_acknowledgements()
    first = connection.delivered
    guest.send_snapshot()
    guest.play_as_x()
    sent = "a State after each Move, and no acknowledgement"
    # A client may well stop short of 64, so a Move that does not come just ends this part.
    while move := await guest.find_move(timeout=2.0):
        if connection.delivered - first > MESSAGE_WINDOW:
            raise Failure(sent, "at most 64 messages", f"{connection.delivered - first} messages")
        guest.play(move.cell)
        guest.play_as_x()
    start = len(connection.arrivals)
    if not await connection.arrivals.find(lambda each: first in each.messages, start):
        raise Failure(sent, f"the oldest, Message {first}", connection.describe_latest(start))
    connection.resume_acknowledgements()
    await guest.expect_move()


@CHECKS.must("transport 6", f"A game is played to its end on a link that {bad_link.DESCRIPTION}")
async def bad_link_game(trial: ClientTrial) -> None:
    guest = await trial.welcome()
    guest.connection.use_bad_link(seed=1)
    await guest.play_to_end()


@CHECKS.should("game 8", "A Silent connection is probed, and play goes on when it is heard again")
async def silent_server(trial: ClientTrial) -> None:
    guest = await trial.welcome()
    connection = guest.connection
    await connection.settle()
    connection.is_automatic = False
    await asyncio.sleep(_SILENT_AFTER + 0.3)
    start = len(connection.arrivals)
    if not await connection.arrivals.find(lambda each: each.has(Type.PING), start):
        raise Failure("nothing for over 2 s", "Pings", connection.describe_latest(start))
    connection.is_automatic = True
    await guest.expect_to_play()


@CHECKS.should("transport 7", "Unknown with the connection's id brings a new handshake")
async def unknown_redial(trial: ClientTrial) -> None:
    old = await trial.start()
    guest = await trial.sign_in(old)
    guest.welcome()
    await guest.connection.settle()
    guest.connection.stop()
    # Like a server that has restarted, answer each packet of the old connection in this way.
    trial.socket.handlers[old.id] = lambda received: old.send(Kind.UNKNOWN)
    sent = "Unknown in answer to each Ping"
    new = await trial.expect_call(sent)
    expect_new_ephemeral(old, new, sent)
    await trial.sign_in(new)


@CHECKS.should("transport 7", "A Goodbye with an empty reason brings a new handshake")
async def goodbye_redial(trial: ClientTrial) -> None:
    (await trial.open()).say_goodbye(b"")
    await trial.expect_call("a Goodbye with an empty reason")
