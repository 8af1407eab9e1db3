"""The client's side of the handshake (transport.md, section 3)."""

import asyncio
import secrets
import time

from noughts_client import noise, packets
from noughts_client.packets import Kind, Plain

from .. import describe
from ..checks import Checklist, Failure, Skip, Stage
from ..shared.receiving import flip_bit
from .call import Call, cookie_of, ephemeral_of, version_of
from .guest import Guest
from .trial import ClientTrial

CHECKS: Checklist[ClientTrial] = Checklist()

_STATE_LIMIT = 4.0


def expect_new_ephemeral(old: Call, new: Call, sent: str) -> None:
    if ephemeral_of(new.hello) == ephemeral_of(old.hello):
        raise Failure(sent, "a Hello with a new ephemeral key", "a new id with the old key")


async def _let_three_hellos_pass(call: Call, sent: str) -> None:
    """The first may have left before our packet arrived, but the later ones show its effect."""
    for _ in range(3):
        await call.expect_again(Kind.HELLO, sent)


@CHECKS.must("transport 3", "Cookie and Welcome bring an authentic Finish, and then sealed packets")
async def handshake(trial: ClientTrial) -> None:
    connection = await (await trial.start()).complete()
    await connection.ask_for_report("the sealed packet that ends the handshake")


@CHECKS.must("transport 2", "The first Hello has version 1, and zeros for its cookie and padding")
async def hello_layout(trial: ClientTrial) -> None:
    hello = (await trial.start()).hello
    if version_of(hello) != packets.VERSION:
        raise Failure("nothing", "a Hello of version 1", f"version {version_of(hello)}")
    if any(after_key := hello.body[2 + noise.KEY_SIZE :]):
        raise Failure("nothing", "only zeros after the key", describe.data(after_key))


@CHECKS.must("transport 3", "Hello is sent again, always with the same id and ephemeral key")
async def hello_repeated(trial: ClientTrial) -> None:
    call = await trial.start()
    await call.expect_again(Kind.HELLO, "no answer to the first Hello")
    await call.give_cookie()
    await call.expect_again(Kind.HELLO, "Cookie, and no answer to the next Hello")
    keys = {ephemeral_of(hello) for hello in call.seen(Kind.HELLO)}
    if len(keys) > 1:
        raise Failure("Cookie, late", "one ephemeral key in every Hello", f"{len(keys)} keys")


@CHECKS.must("transport 3", "Finish is sent again until a sealed packet comes")
async def finish_repeated(trial: ClientTrial) -> None:
    call = await trial.start()
    await call.give_cookie()
    finished = await call.give_welcome()
    await call.expect_again(Kind.FINISH, "no answer to Finish")
    await Guest(call.become_live(finished)).expect_sign_in()


@CHECKS.must("transport 3", "A later Cookie replaces the earlier one")
async def cookie_replaced(trial: ClientTrial) -> None:
    call = await trial.start()
    await call.give_cookie()
    await call.give_cookie()


@CHECKS.must("transport 5", "A plain packet with the wrong CRC, length or id is dropped")
async def damaged_plain(trial: ClientTrial) -> None:
    call = await trial.start()
    cookie = secrets.token_bytes(packets.COOKIE_SIZE)
    datagrams = {
        "with one bit of its CRC changed": flip_bit(
            Plain(Kind.COOKIE, call.id, cookie).encode(), -1
        ),
        "of 34 bytes": Plain(Kind.COOKIE, call.id, cookie + b"\0").encode(),
        "with another id": Plain(Kind.COOKIE, call.id ^ 1, cookie).encode(),
    }
    for flaw, datagram in datagrams.items():
        sent = f"a Cookie {flaw}"
        call.send_datagram(datagram)
        await _let_three_hellos_pass(call, sent)
        if any(cookie_of(hello) == cookie for hello in call.seen(Kind.HELLO)):
            raise Failure(sent, "Hellos with no cookie, as before", "a Hello with that cookie")


@CHECKS.must("transport 3", "A Welcome that is not authentic is dropped, and spoils nothing")
async def welcome_forged(trial: ClientTrial) -> None:
    call = await trial.start()
    await call.give_cookie()
    for index in (0, 40, 95):
        call.send(Kind.WELCOME, flip_bit(call.responder.welcome, index))
    sent = "three Welcomes with one bit changed"
    answer = await call.expect(lambda each: True, sent, "the same handshake to go on")
    await asyncio.sleep(0.3)
    if answer.kind is Kind.FINISH or call.seen(Kind.FINISH):
        raise Failure(sent, "more Hellos", "Finish")
    await call.give_welcome(f"{sent}, then the real one")


@CHECKS.must("transport 3", "A client that expects another server key stops, and sends no Finish")
async def server_key(trial: ClientTrial) -> None:
    if not any("{server_key}" in word for word in trial.command):
        raise Skip("the command has no {server_key}")
    trial.static = secrets.token_bytes(noise.KEY_SIZE)
    call = await trial.start()
    await call.give_cookie()
    call.send(Kind.WELCOME, call.responder.welcome)
    sent = "a Welcome with another key than the one in the command"
    again = await trial.find_call(_STATE_LIMIT + 1)
    if call.seen(Kind.FINISH):
        raise Failure(sent, "no Finish", "Finish")
    if again:
        raise Failure(sent, "the client to stop", "a new handshake")


@CHECKS.must("transport 3", "A second run under the same name has the same static key")
async def static_key(trial: ClientTrial) -> None:
    keys = []
    for _ in range(2):
        call = await trial.start()
        await call.give_cookie()
        finished = await call.give_welcome()
        await Guest(call.become_live(finished)).expect_sign_in()
        keys.append(finished.client_key.hex())
        trial.program.stop()
    if keys[0] != keys[1]:
        sent = "Welcome to two runs of the command"
        raise Failure(sent, f"the key {keys[0]} both times", f"another key, {keys[1]}")


@CHECKS.must("transport 3", "Unknown starts the handshake again, with a new id and ephemeral key")
async def handshake_unknown(trial: ClientTrial) -> None:
    old = await trial.start()
    await old.give_cookie()
    await old.give_welcome()
    old.send(Kind.UNKNOWN)
    sent = "Unknown in answer to Finish"
    new = await trial.expect_call(sent)
    expect_new_ephemeral(old, new, sent)
    await trial.sign_in(new)


@CHECKS.must("transport 3", "After 4 s in one state the handshake starts again", Stage.SLOW)
async def handshake_stuck(trial: ClientTrial) -> None:
    old = await trial.start()
    await old.give_cookie()
    sent = "Cookie, and then nothing"
    if new := await trial.find_call(4 * _STATE_LIMIT):
        expect_new_ephemeral(old, new, sent)
    elif trial.program.has_exited:
        raise Skip("the client gave up altogether, which is its choice")
    else:
        raise Failure(sent, "a Hello with a new id", "none")


@CHECKS.should("transport 3", "After Busy the next Hello waits 400 ms or more, and keeps its id")
async def busy(trial: ClientTrial) -> None:
    call = await trial.start()
    await call.give_cookie()
    gaps = []
    # A Hello may cross one Busy on its way, so the client has three chances.
    for _ in range(3):
        call.send(Kind.BUSY)
        began = time.monotonic()
        gaps.append((await call.expect_again(Kind.HELLO, "Busy")).at - began)
        if gaps[-1] >= 0.38:
            return
    raise Failure("Busy", "a wait of 400 to 800 ms", f"at most {max(gaps) * 1000:.0f} ms")


@CHECKS.should("transport 3", "WrongVersion stops the client")
async def wrong_version(trial: ClientTrial) -> None:
    call = await trial.start()
    call.send(Kind.WRONG_VERSION, (0xFFFE).to_bytes(2) + (0xFFFF).to_bytes(2))
    await trial.program.wait_for_exit(2.0)
    start = len(trial.socket.received)
    # One late Hello proves nothing, as a busy client may not have read the answer yet.
    if not trial.program.has_exited and await trial.socket.received.at(start + 2, timeout=2.0):
        raise Failure("WrongVersion(oldest=65534, newest=65535)", "no more Hellos", "more Hellos")
