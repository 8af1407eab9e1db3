"""The rules of transport.md, sections 6 and 7, that take a game or a second port to see."""

import asyncio

from noughts_client import farewells, to_client, to_server
from noughts_client.board import Cell
from noughts_client.packets import Kind
from noughts_client.plaintext import PING, Frame, Type

from .. import bad_link, describe
from ..checks import Checklist, Failure, Stage
from ..connection import MESSAGE_WINDOW, Connection
from ..protocol import O, X
from ..shared.receiving import flip_bit
from ..udp import Socket
from .handshake import expect_no_answer
from .trial import ServerTrial

CHECKS: Checklist[ServerTrial] = Checklist()

_BYTE_WINDOW = 16 * 1024
_CLOSED_AFTER = 60.0


async def _in_flight(connection: Connection, first: int) -> dict[int, bytes]:
    """Give the server time to send all that it will, and return its messages from `first` on."""
    await asyncio.sleep(1.5)
    arrivals = connection.arrivals.since(0)
    return {n: raw for each in arrivals for n, raw in each.messages.items() if n >= first}


def _move_to_new_port(trial: ServerTrial, connection: Connection) -> Socket:
    """Send from a new port while still listening at the old one, which is returned."""
    old, connection.socket = connection.socket, trial.new_socket()
    connection.socket.handlers[connection.id] = connection.receive
    # The new socket is closed first, so the Goodbye at the end has to leave by the old one.
    trial.cleanup.callback(setattr, connection, "socket", old)
    return old


async def _get_challenge(connection: Connection) -> bytes:
    sent, expected = "Pings from a new port", "a packet there that holds only a Challenge"
    arrival = await connection.repeat_until(
        lambda: connection.send_frames(PING),
        lambda each: each.socket is connection.socket,
        sent,
        expected,
    )
    if [frame.type for frame in arrival.frames] != [Type.CHALLENGE]:
        raise Failure(sent, expected, describe.frames(arrival.frames))
    return arrival.frames[0].body


async def _expect_answers_at(connection: Connection, socket: Socket, sent: str, where: str) -> None:
    first = connection.last_number + 1
    arrival = await connection.repeat_until(
        lambda: connection.send_frames(PING),
        lambda each: each.report.largest >= first and not each.has(Type.CHALLENGE),
        f"{sent}, then Pings",
        f"the answer at the {where} port",
    )
    if arrival.socket is not socket:
        raise Failure(f"{sent}, then Pings", f"the answer at the {where} port", "it at the other")


@CHECKS.must("transport 6", "Requests that arrive reordered and twice are answered once, in order")
async def reordered_requests(trial: ServerTrial) -> None:
    player = await trial.sign_in()
    connection = player.connection
    # MoveRefused echoes the turn, which shows the order in which the server read them.
    moves = [to_server.Move(1, turn, Cell(0, 0)) for turn in range(4)]
    frames = [connection.queue(to_server.MESSAGES.encode(move)) for move in moves]
    for index in (3, 1, 1, 0, 2, 0, 3):
        connection.send_frames(frames[index])
    player.cause = "Moves for turns 0 to 3, arriving as 3, 1, 1, 0, 2, 0, 3"
    for move in moves:
        await player.expect(to_client.MoveRefused, turn=move.turn)
    await player.expect_nothing_more()


@CHECKS.must("transport 6", "At most 64 messages are unacknowledged, and the oldest is resent")
async def message_window(trial: ServerTrial) -> None:
    player = await trial.sign_in()
    connection = player.connection
    await connection.settle()
    connection.withhold_acknowledgements()
    first, count = connection.delivered, MESSAGE_WINDOW + 16
    player.send(*[to_server.Sync()] * count)
    sent = f"{count} Syncs, and no acknowledgement of their answers"
    await connection.flush()
    in_flight = await _in_flight(connection, first)
    if len(in_flight) > MESSAGE_WINDOW:
        raise Failure(sent, "at most 64 messages", f"{len(in_flight)} messages")
    start = len(connection.arrivals)
    if not await connection.arrivals.find(lambda each: first in each.messages, start):
        raise Failure(sent, f"the oldest, Message {first}", connection.describe_latest(start))
    connection.resume_acknowledgements()
    for _ in range(count):
        await player.expect(to_client.Synced)


@CHECKS.must("transport 6", "At most 16 KiB of messages are unacknowledged")
async def byte_window(trial: ServerTrial) -> None:
    table = await trial.start_game()
    connection = table.x.connection
    await connection.settle()
    connection.withhold_acknowledgements()
    first = connection.delivered
    # Twenty letters under twelve accents each: 500 bytes. Two bursts of them pass 16 KiB.
    chat = to_server.Chat(table.id, ("a" + "\u0301" * 12) * 20)
    for player in (table.x, table.o):
        player.send(*[chat] * 18)
        await player.connection.flush()
    for _ in range(36):
        await table.o.expect(to_client.Chat)
    size = sum(map(len, (await _in_flight(connection, first)).values()))
    if size > _BYTE_WINDOW:
        sent = "36 Chats of 500 bytes, and no acknowledgement of them"
        raise Failure(sent, f"at most {_BYTE_WINDOW} bytes of messages", f"{size} bytes")
    connection.resume_acknowledgements()
    for _ in range(36):
        await table.x.expect(to_client.Chat)


@CHECKS.must("transport 6", f"A game is played to its end on a link that {bad_link.DESCRIPTION}")
async def bad_link_game(trial: ServerTrial) -> None:
    table = await trial.start_game()
    for mark, player in table.seats.items():
        player.connection.use_bad_link(seed=mark)
    await table.let_x_win()
    for player in table.seats.values():
        await player.expect_nothing_more()


@CHECKS.must("transport 7", "The server never pings, and says nothing unasked")
async def server_is_quiet(trial: ServerTrial) -> None:
    connection = await trial.open()
    connection.is_automatic = False
    await connection.ask_for_report("nothing")
    # Once it has answered the very last Ping, the server owes nothing.
    await connection.arrivals.find(lambda each: each.report.largest >= connection.last_number)
    await asyncio.sleep(0.3)
    start = len(connection.arrivals)
    if await connection.arrivals.find(lambda each: not each.messages, start, timeout=1.5):
        raise Failure("nothing", "no packet without a Message", connection.describe_latest(start))
    if any(each.has(Type.PING) for each in connection.arrivals.since(0)):
        raise Failure("SignIn and Pings", "no Ping from the server", "a Ping")


@CHECKS.must("transport 7", "A Silent connection is sent nothing, and keeps its queue")
async def silent_connection(trial: ServerTrial) -> None:
    table = await trial.start_game()
    silent = table.o.connection
    await silent.settle()
    silent.is_automatic = False
    # O never acknowledges this, so the server has something that it would like to resend.
    table.send(X, to_server.Chat(table.id, "before"))
    await table.x.expect(to_client.Chat)
    await table.x.expect(to_client.Paused, mark=O)
    await table.x.expect_nothing_more()
    # Let in whatever left for O before the silence was noticed.
    await asyncio.sleep(0.3)

    start = len(silent.arrivals)
    table.send(X, to_server.Chat(table.id, "after"))
    await table.x.expect(to_client.Chat)
    if await silent.arrivals.at(start, timeout=2.0):
        sent = "nothing from O until X got Paused, then a Chat from X"
        raise Failure(sent, "no packet to O", silent.describe_latest(start))

    silent.is_automatic = True
    table.set_cause("a Chat, 2 s of silence from O, another Chat, and then a Ping from O")
    await table.o.expect(to_client.Chat, text="before")
    await table.o.expect(to_client.Paused, mark=O)
    await table.o.expect(to_client.Chat, text="after")


@CHECKS.must("transport 7", "A connection is Closed after 60 s of silence, not sooner", Stage.SLOW)
async def silence_closes(trial: ServerTrial) -> None:
    early, late = await trial.open(), await trial.open()
    early.is_automatic = late.is_automatic = False
    await asyncio.sleep(_CLOSED_AFTER - 15)
    await early.ask_for_report("nothing for 45 s")
    await asyncio.sleep(20)
    # A server that was held up gets to run its timers before the Ping comes.
    dial = trial.dial()
    await dial.get_cookie()
    dial.id = late.id
    await dial.ask(late.packet([PING]), "a Ping after 65 s of silence", Kind.UNKNOWN)


@CHECKS.must("transport 7", "A new address gets only a Challenge, always with the same 8 bytes")
async def roaming_challenge(trial: ServerTrial) -> None:
    connection = await trial.open()
    old = _move_to_new_port(trial, connection)
    trial.provoke_message()
    token = await _get_challenge(connection)
    await _expect_answers_at(connection, old, "packets from a new port, with no Response", "old")
    await _get_challenge(connection)
    for arrival in connection.arrivals.since(0):
        if arrival.socket is not old and arrival.frames != [Frame(Type.CHALLENGE, token)]:
            got = ", ".join(f"{describe.name(f.type)} {f.body.hex()}" for f in arrival.frames)
            expected = f"only Challenge {token.hex()} there"
            raise Failure("Sync and Pings from a new port", expected, got or "a bare report")


@CHECKS.must("transport 7", "Only the matching Response, from the new address, moves a connection")
async def roaming_response(trial: ServerTrial) -> None:
    connection = await trial.open()
    connection.is_automatic = False
    old = _move_to_new_port(trial, connection)
    token = await _get_challenge(connection)
    connection.send_frames(Frame(Type.RESPONSE, flip_bit(token, 0)))
    await _expect_answers_at(connection, old, "a Response with the wrong bytes", "old")
    old.send(connection.packet([Frame(Type.RESPONSE, token)]), connection.peer)
    await _expect_answers_at(connection, old, "the right Response, from the old port", "old")
    connection.send_frames(Frame(Type.RESPONSE, await _get_challenge(connection)))
    await _expect_answers_at(connection, connection.socket, "the right Response", "new")


@CHECKS.must("transport 7", "A replayed or overtaken packet from a new address gets no Challenge")
async def roaming_replay(trial: ServerTrial) -> None:
    connection = await trial.open()
    overtaken, replayed = connection.packet([PING]), connection.packet([PING])
    connection.send_datagram(replayed)
    await connection.ask_for_report("a Ping")
    elsewhere = trial.dial()
    elsewhere.id = connection.id
    await expect_no_answer(trial, elsewhere, replayed, "a copy of a packet, from a new port")
    await expect_no_answer(trial, elsewhere, overtaken, "an overtaken packet, from a new port")


@CHECKS.must("transport 7", "A Goodbye closes the connection, and its packet delivers nothing")
async def goodbye_closes(trial: ServerTrial) -> None:
    table = await trial.start_game()
    connection = table.o.connection
    connection.is_automatic = False
    chat = connection.queue(to_server.MESSAGES.encode(to_server.Chat(table.id, "unheard")))
    connection.send_frames(chat, Frame(Type.GOODBYE, farewells.MESSAGES.encode(farewells.Absent())))
    table.set_cause("a Chat and a Goodbye from O, in one packet")
    await table.x.expect(to_client.Paused, mark=O)
    dial = trial.dial()
    dial.id = connection.id
    await dial.ask(connection.packet([PING]), "a Goodbye, then a Ping", Kind.UNKNOWN)
