"""Every row of the server's table in transport.md, section 3, and its rules for cookies."""

import asyncio
import secrets
from dataclasses import replace
from ipaddress import ip_address

from noughts_client import noise, packets
from noughts_client.packets import Kind, Plain

from .. import describe
from ..audit import Breach
from ..checks import Checklist, Failure, Skip, Stage
from ..shared.receiving import flip_bit
from ..shared.traffic import expect_no_breach
from .dial import Dial
from .trial import ServerTrial

CHECKS: Checklist[ServerTrial] = Checklist()

_HELLO_FIELDS_SIZE = 2 + noise.KEY_SIZE + packets.COOKIE_SIZE
_PLAIN_OVERHEAD = 13
_PENDING_LIFE = 5.0


async def expect_no_answer(trial: ServerTrial, dial: Dial, datagram: bytes, sent: str) -> None:
    """Send a datagram that must be dropped, from a socket that has nothing else on its way."""
    start = len(dial.socket.received)
    dial.send(datagram)
    # Once a later Hello has its Cookie, the server has had its chance to answer.
    await trial.dial(socket=dial.socket).get_cookie()
    answer = await dial.socket.received.find(lambda each: each.packet.id == dial.id, start, 0.1)
    if answer:
        raise Failure(sent, "no answer", describe.packet(answer.packet))


def _hello_of_length(dial: Dial, length: int, padding: bytes = b"\0") -> bytes:
    hello = dial.hello()
    body = hello.body[:_HELLO_FIELDS_SIZE].ljust(length - _PLAIN_OVERHEAD, padding)
    return replace(hello, body=body).encode()


async def _expect_cookie_refused(dial: Dial, sent: str) -> None:
    await dial.ask(dial.hello().encode(), sent, Kind.COOKIE)


@CHECKS.must("transport 3", "Hello, Cookie, Hello, Welcome and Finish bring a sealed packet")
async def handshake(trial: ServerTrial) -> None:
    await trial.connect()


@CHECKS.must("transport 2", "A Hello's padding is ignored")
async def hello_padding(trial: ServerTrial) -> None:
    dial = trial.dial()
    hello = _hello_of_length(dial, packets.MAX_DATAGRAM, b"\xff")
    await dial.ask(hello, "a Hello of 1,200 bytes, padded with ff", Kind.COOKIE)


@CHECKS.must("transport 5", "A plain packet with the wrong CRC or length is dropped")
async def damaged_plain(trial: ServerTrial) -> None:
    dial = trial.dial()
    datagrams = {
        "a Hello with one bit of its CRC changed": flip_bit(dial.hello().encode(), -1),
        "a Hello with one bit of its key changed": flip_bit(dial.hello().encode(), 20),
        "a Hello of 127 bytes": _hello_of_length(dial, 127),
        "a Hello of 1,201 bytes": _hello_of_length(dial, 1201),
        "a Finish of 76 bytes": Plain(Kind.FINISH, dial.id, bytes(63)).encode(),
        "a sealed packet of 28 bytes": packets.seal(bytes(32), dial.id, 1, b"")[:-1],
    }
    for sent, datagram in datagrams.items():
        await expect_no_answer(trial, dial, datagram, sent)


@CHECKS.must("transport 3", "A packet of an unknown kind, or of a server's kind, is dropped")
async def wrong_kind(trial: ServerTrial) -> None:
    dial = trial.dial()
    body_sizes = {
        Kind.COOKIE: 20,
        Kind.WELCOME: 96,
        Kind.WRONG_VERSION: 4,
        Kind.BUSY: 0,
        Kind.UNKNOWN: 0,
    }
    for kind, size in body_sizes.items():
        datagram = Plain(kind, dial.id, bytes(size)).encode()
        await expect_no_answer(trial, dial, datagram, describe.name(kind))
    for number in (0, 0xEE):
        # `Plain` only writes its kind out, so any number will do, and the CRC is right.
        datagram = replace(dial.hello(), kind=number).encode()  # type: ignore[arg-type]
        await expect_no_answer(trial, dial, datagram, f"a packet of kind {number}")


@CHECKS.must("transport 3", "A Hello of a version that is not served gets WrongVersion")
async def wrong_version(trial: ServerTrial) -> None:
    dial = trial.dial()
    sent = "a Hello of version 65535"
    body = (await dial.ask(dial.hello(0xFFFF).encode(), sent, Kind.WRONG_VERSION)).body
    oldest, newest = int.from_bytes(body[:2]), int.from_bytes(body[2:])
    if not oldest <= packets.VERSION <= newest:
        raise Failure(sent, "a range that holds version 1", f"oldest={oldest}, newest={newest}")


@CHECKS.must("transport 3", "A Hello with a cookie that is not valid gets Cookie")
async def cookie_forged(trial: ServerTrial) -> None:
    dial = trial.dial()
    dial.cookie = secrets.token_bytes(packets.COOKIE_SIZE)
    await _expect_cookie_refused(dial, "a Hello with a random cookie")


@CHECKS.must("transport 3", "A cookie is tied to the id")
async def cookie_id(trial: ServerTrial) -> None:
    dial = trial.dial()
    await dial.get_cookie()
    dial.id ^= 1
    await _expect_cookie_refused(dial, "a Hello with another id's cookie")


@CHECKS.must("transport 3", "A cookie is tied to the ephemeral key")
async def cookie_key(trial: ServerTrial) -> None:
    first = trial.dial()
    await first.get_cookie()
    second = trial.dial(socket=first.socket)
    second.id, second.cookie = first.id, first.cookie
    await _expect_cookie_refused(second, "a Hello with another ephemeral key's cookie")


@CHECKS.must("transport 3", "A cookie is tied to the client's port")
async def cookie_port(trial: ServerTrial) -> None:
    dial = trial.dial()
    await dial.get_cookie()
    dial.socket = trial.new_socket()
    await _expect_cookie_refused(dial, "a Hello with another port's cookie")


@CHECKS.must("transport 3", "A cookie is tied to the client's address")
async def cookie_address(trial: ServerTrial) -> None:
    dial = trial.dial()
    host, port = dial.socket.address[:2]
    if ":" in host or not ip_address(host).is_loopback:
        raise Skip("the checker has a second address only on IPv4 loopback")
    await dial.get_cookie()
    try:
        dial.socket = trial.bind((str(ip_address(host) + 1), port))
    except OSError:
        raise Skip("this machine has only one loopback address") from None
    await _expect_cookie_refused(dial, "a Hello with another address's cookie, from the same port")


# The specification requires an expiry but sets no time, so a long life proves nothing.
@CHECKS.should("transport 3", "A cookie expires (seen within a minute)", Stage.SLOW)
async def cookie_expiry(trial: ServerTrial) -> None:
    # Each cookie is tried once, since a try that succeeds leaves its id Pending.
    dials = [trial.dial() for _ in range(5)]
    for dial in dials:
        await dial.get_cookie()
    for dial in dials:
        await asyncio.sleep(12)
        answer = await dial.ask(dial.hello().encode(), "an old cookie", Kind.COOKIE, Kind.WELCOME)
        if answer.kind is Kind.COOKIE:
            return
    raise Failure("a Hello with a cookie from 60 s before", "Cookie", "Welcome")


@CHECKS.must("transport 3", "A repeated Hello gets the same Welcome again")
async def hello_repeated(trial: ServerTrial) -> None:
    dial = trial.dial()
    await dial.get_cookie()
    first, second = await dial.get_welcome(), await dial.get_welcome()
    if first != second:
        raise Failure("the same Hello twice", describe.data(first), describe.data(second))


@CHECKS.must("transport 3", "A Hello with a Pending id and another address or key gets Unknown")
async def hello_clash(trial: ServerTrial) -> None:
    pending = trial.dial()
    other_key, other_port = trial.dial(socket=pending.socket), trial.dial()
    other_port.ephemeral = pending.ephemeral
    rivals = {"ephemeral key": other_key, "port": other_port}
    agreement = await pending.become_pending()
    for difference, rival in rivals.items():
        rival.id = pending.id
        await rival.get_cookie()
        sent = f"a Hello with a Pending id and another {difference}"
        await rival.ask(rival.hello().encode(), sent, Kind.UNKNOWN)
    await pending.become_live(agreement, "those Hellos, then the first handshake's Finish")


@CHECKS.must("transport 3", "A Hello with a connection's id is dropped")
async def hello_when_live(trial: ServerTrial) -> None:
    connection = await trial.open()
    dial = trial.dial()
    dial.id = connection.id
    await expect_no_answer(trial, dial, dial.hello().encode(), "a Hello with a connection's id")
    await connection.ask_for_report("a Hello with this connection's id")


@CHECKS.must("transport 3", "A repeated Finish gets a sealed packet, until the client sends one")
async def finish_repeated(trial: ServerTrial) -> None:
    dial = trial.dial()
    agreement = await dial.become_pending()
    finish = dial.finish(agreement).encode()
    await dial.ask(finish, "Finish", Kind.SEALED)
    elsewhere = trial.dial()
    elsewhere.id = dial.id
    await expect_no_answer(trial, elsewhere, finish, "the same Finish from another port")
    connection = await dial.become_live(agreement, "Finish again, as if its answer had been lost")
    connection.say_goodbye(b"")


@CHECKS.must("transport 3", "Finish makes the connection Live at the address of the Hello")
async def finish_elsewhere(trial: ServerTrial) -> None:
    dial, elsewhere = trial.dial(), trial.dial()
    finish = dial.finish(await dial.become_pending()).encode()
    elsewhere.id = dial.id
    sent = "Finish from another port than the Hello's"
    await expect_no_answer(trial, elsewhere, finish, sent)
    if not await dial.socket.received.find(lambda each: each.kind is Kind.SEALED):
        raise Failure(sent, "a sealed packet at the Hello's port", "nothing")


@CHECKS.must("transport 3", "The third Finish that is not authentic ends the handshake")
async def finish_forged(trial: ServerTrial) -> None:
    for forgeries, answer in ((2, Kind.SEALED), (3, Kind.UNKNOWN)):
        dial = trial.dial()
        finish = dial.finish(await dial.become_pending())
        for index in range(forgeries):
            dial.send(replace(finish, body=flip_bit(finish.body, -1 - index)).encode())
        sent = f"{forgeries} Finishes that are not authentic, then the real one"
        await dial.ask(finish.encode(), sent, answer)


@CHECKS.must("transport 3", "A Pending handshake is forgotten after 5 s", Stage.SLOW)
async def pending_expiry(trial: ServerTrial) -> None:
    dial = trial.dial()
    finish = dial.finish(await dial.become_pending()).encode()
    await asyncio.sleep(2 * _PENDING_LIFE)
    # A server that was held up gets to run its timers before the Finish comes.
    await trial.dial().get_cookie()
    await dial.ask(finish, "Finish, 10 s after Welcome", Kind.UNKNOWN)


@CHECKS.must("transport 3", "A sealed packet or Finish with an id that is not known gets Unknown")
async def unknown_id(trial: ServerTrial) -> None:
    dial = trial.dial()
    sealed = packets.seal(bytes(32), dial.id, 1, bytes(11))
    await dial.ask(sealed, "a sealed packet with a new id", Kind.UNKNOWN)
    dial = trial.dial()
    finish = Plain(Kind.FINISH, dial.id, bytes(64)).encode()
    await dial.ask(finish, "a Finish with a new id", Kind.UNKNOWN)


@CHECKS.must("transport 3", "The server answers from the address that was dialled", Stage.LAST)
async def answer_address(trial: ServerTrial) -> None:
    host, port = trial.server[:2]
    await expect_no_breach(trial, Breach.SOURCE_ADDRESS, f"answers from {host} port {port}")
