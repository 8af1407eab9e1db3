"""Signing in, and each farewell that refuses it (game.md, sections 1, 5 and 6)."""

import secrets
import time
from dataclasses import replace

from noughts_client import farewells, to_client, to_server
from noughts_client.board import Rule, Variant, Win

from ..checks import PATIENCE, Checklist, Stage
from ..position import CLASSIC
from ..protocol import UNKNOWN_CAPABILITIES, UNKNOWN_TO_SERVER
from ..trial import fresh_name
from .player import Identity
from .trial import ServerTrial

CHECKS: Checklist[ServerTrial] = Checklist()

_SIGN_IN_TIME = 10.0


async def _expect_refused(trial: ServerTrial, identity: Identity, farewell: object) -> None:
    await (await trial.send_sign_in(identity)).expect_farewell(farewell)


def _another_run(identity: Identity) -> Identity:
    return replace(identity, process=secrets.randbits(64))


@CHECKS.must("game 6", "SignIn gets Welcome and Rating, and Waiting only once ready")
async def sign_in(trial: ServerTrial) -> None:
    player = await trial.send_sign_in(Identity(room=fresh_name()))
    await player.expect(to_client.Welcome, capabilities=0, seated=False, variant=CLASSIC)
    await player.expect(to_client.Rating, points=0, after=None)
    await player.expect_nothing_more()
    player.send(to_server.Find())
    await player.expect(to_client.Waiting)
    player.send(to_server.Find())
    await player.expect_nothing_more()


@CHECKS.must("game 6", "A first message that is not SignIn gets the farewell Protocol")
async def sign_in_first(trial: ServerTrial) -> None:
    player = await trial.connect()
    player.send(to_server.Top())
    await player.expect_farewell(farewells.Protocol())


@CHECKS.must("game 4", "A second SignIn gets the farewell Protocol")
async def sign_in_twice(trial: ServerTrial) -> None:
    player = await trial.sign_in()
    player.send(replace(player.identity, attempt=2).sign_in())
    await player.expect_farewell(farewells.Protocol())


@CHECKS.must("game 6", "After 10 s with no SignIn the server closes, with no reason", Stage.SLOW)
async def sign_in_timeout(trial: ServerTrial) -> None:
    began = time.monotonic()
    player = await trial.connect()
    player.cause = "only Pings"
    await player.expect_farewell(None, _SIGN_IN_TIME + PATIENCE)
    if (waited := time.monotonic() - began) < _SIGN_IN_TIME - 1:
        raise player.failure("a Goodbye after 10 s", f"one after {waited:.1f} s")


@CHECKS.must("game 1", "A message with an unknown tag is skipped, even before SignIn")
async def unknown_message(trial: ServerTrial) -> None:
    player = await trial.connect()
    player.send(UNKNOWN_TO_SERVER, player.identity.sign_in())
    await player.expect_welcome()
    # The second is as long as the transport allows.
    player.send(UNKNOWN_TO_SERVER[:1], UNKNOWN_TO_SERVER.ljust(1100, b"\xff"))
    await player.expect_nothing_more()


@CHECKS.must("game 1", "A malformed message gets the farewell Protocol")
async def malformed_message(trial: ServerTrial) -> None:
    messages = {
        "an empty message": "",
        "a Sync with a byte left over": "07 00",
        "a Move that is cut short": "01 01 00 00",
        "a Move whose turn does not fit a u16": "01 01 ff ff 04 00 00",
        "a Resign whose varint has 11 bytes": "03" + "80" * 10 + "00",
        "a Chat that is not UTF-8": "02 01 01 ff",
    }
    for sent, message in messages.items():
        player = await trial.sign_in()
        player.send(bytes.fromhex(message))
        player.cause = f"{sent}: {player.cause}"
        await player.expect_farewell(farewells.Protocol())


@CHECKS.must("game 6", "Unknown capability bits in SignIn are ignored, and left out of Welcome")
async def unknown_capabilities(trial: ServerTrial) -> None:
    player = await trial.send_sign_in(Identity(capabilities=UNKNOWN_CAPABILITIES))
    await player.expect(to_client.Welcome, capabilities=0)


@CHECKS.must("game 5", "A name or room code that is not valid gets the farewell BadName")
async def bad_name(trial: ServerTrial) -> None:
    too_many_bytes = ("a" + "\u0301" * 3) * 19
    for name in ("", "a b", "a" * 21, "a\x1bb", "a\u202eb", "\u200d", "\u3164", too_many_bytes):
        await _expect_refused(trial, Identity(name=name), farewells.BadName())
    await _expect_refused(trial, Identity(room="a b"), farewells.BadName())


@CHECKS.must("game 5", "A name may have 20 grapheme clusters, in any script")
async def long_name(trial: ServerTrial) -> None:
    # Sixteen characters, and then four clusters of six code points in all.
    await trial.sign_in(Identity(name=fresh_name() + "\u4e95\u0436e\u0301\U0001f44d\U0001f3fd"))


@CHECKS.must("game 6", "A name in use gets NameTaken for another key, whatever its case or width")
async def name_taken(trial: ServerTrial) -> None:
    owner = await trial.sign_in()
    full_width = "\uff43" + owner.name[1:]
    for name in (owner.name, owner.name.upper(), full_width):
        await _expect_refused(trial, Identity(name=name), farewells.NameTaken())
    await owner.expect_nothing_more()


@CHECKS.should("game 5", "A name that looks like one in use gets NameTaken")
async def name_look_alike(trial: ServerTrial) -> None:
    owner = await trial.sign_in()
    with_cyrillic_es = "\u0441" + owner.name[1:]
    await _expect_refused(trial, Identity(name=with_cyrillic_es), farewells.NameTaken())


@CHECKS.must("game 6", "A new run with the same key takes over, and the old one gets Replaced")
async def replaced(trial: ServerTrial) -> None:
    old = await trial.sign_in()
    await trial.sign_in(_another_run(old.identity))
    old.cause = "a SignIn with this name and key, from another process"
    await old.expect_farewell(farewells.Replaced())


@CHECKS.must("game 6", "Another run that is only reconnecting gets Replaced itself")
async def replaced_reconnect(trial: ServerTrial) -> None:
    holder = await trial.sign_in()
    rival = replace(_another_run(holder.identity), reconnect=True)
    await _expect_refused(trial, rival, farewells.Replaced())
    await holder.expect_nothing_more()


@CHECKS.must("game 6", "The same run takes over only with a greater `attempt`")
async def attempt(trial: ServerTrial) -> None:
    old = await trial.sign_in(Identity(attempt=5))
    for number in (4, 5):
        await _expect_refused(trial, replace(old.identity, attempt=number), farewells.Replaced())
    await old.expect_nothing_more()
    await trial.sign_in(replace(old.identity, attempt=6, reconnect=True))
    old.cause = "a SignIn from the same process, with a greater attempt"
    await old.expect_farewell(None)


@CHECKS.must("game 5", "A variant that is not valid gets the farewell BadVariant")
async def bad_variant(trial: ServerTrial) -> None:
    for identity in (
        Identity(size=2),
        Identity(size=33),
        Identity(players=1),
        Identity(size=32, players=9),
        Identity(size=5, rule=Rule(Win.AT_LEAST, 2)),
        Identity(size=5, rule=Rule(Win.EXACTLY, 6)),
        Identity(size=3, players=5),
    ):
        await _expect_refused(trial, identity, farewells.BadVariant())


@CHECKS.must("game 5", "A run as long as the board is sent as the rule line")
async def run_is_line(trial: ServerTrial) -> None:
    player = await trial.send_sign_in(Identity(size=4, rule=Rule(Win.AT_LEAST, 4)))
    await player.expect(to_client.Welcome, variant=Variant(4, 2, Rule(Win.LINE)))


@CHECKS.must("game 6", "A room keeps its first player's variant, and another gets RoomVariant")
async def room_variant(trial: ServerTrial) -> None:
    room, variant = fresh_name(), Variant(5, 2, Rule(Win.LINE))
    await trial.wait_in_room(Identity(room=room, size=5))
    await _expect_refused(trial, Identity(room=room, size=4), farewells.RoomVariant(variant))
    no_wish = await trial.send_sign_in(Identity(room=room))
    await no_wish.expect(to_client.Welcome, variant=variant)


@CHECKS.must("game 6", "A room that has all its players gives the farewell RoomFull")
async def room_full(trial: ServerTrial) -> None:
    table = await trial.start_game()
    await _expect_refused(trial, Identity(room=table.x.identity.room), farewells.RoomFull())


@CHECKS.must("game 6", "Refusals come in order, and leave the old connection as it was")
async def refusal_order(trial: ServerTrial) -> None:
    owner = await trial.sign_in()
    await _expect_refused(trial, Identity(name="a b", size=2), farewells.BadName())
    await _expect_refused(trial, Identity(name=owner.name, room="a b"), farewells.NameTaken())
    await _expect_refused(trial, Identity(room="a b", size=2), farewells.BadName())
    takeover = replace(_another_run(owner.identity), size=2)
    await _expect_refused(trial, takeover, farewells.BadVariant())
    owner.cause = "a SignIn with this name and key that got BadVariant"
    await owner.expect_nothing_more()
