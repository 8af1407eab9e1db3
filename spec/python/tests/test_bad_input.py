"""What a faulty network or server cannot do to the client."""

import random

import pytest
from vectors import load, raw

from noughts_client import farewells, narration, noise, packets, plaintext, to_client
from noughts_client.connection import Connection
from noughts_client.errors import Malformed
from noughts_client.handshake import Handshake, Incompatible
from noughts_client.link import Delivered
from noughts_client.packets import Kind, Plain
from noughts_client.plaintext import Report
from noughts_client.player import Player, Settings

KEYS = noise.Agreement(b"", b"", sending_key=b"c" * 32, receiving_key=b"s" * 32)
TRACE = load("connection")
COOKIE, WELCOME = (packets.decode(raw(TRACE["datagrams"][index])) for index in (1, 3))


def from_server(number, delivered=0, largest=0):
    body = plaintext.encode(Report(delivered, largest), [])
    return packets.decode(packets.seal(KEYS.receiving_key, 1, number, body))


def proving(server_key=None):
    secrets = raw(TRACE["client"], "static_secret"), raw(TRACE["client"], "ephemeral_secret")
    handshake = Handshake(TRACE["id"], *secrets, server_key, 0)
    handshake.receive(COOKIE, 0, 0)
    return handshake


class EchoLink:
    """Delivers each datagram as a message."""

    def dial(self, at):
        pass

    send = close = dial

    def receive(self, datagram, route, now):
        return [Delivered(datagram)]


@pytest.mark.parametrize("body", [bytes(96), WELCOME.body[:-1] + b"\0"])
def test_a_forged_welcome_does_not_spoil_the_handshake(body):
    handshake = proving()
    handshake.receive(Plain(Kind.WELCOME, TRACE["id"], body), 0, 0)
    assert handshake.agreement is None
    handshake.receive(WELCOME, 0, 0)
    assert handshake.agreement


def test_another_server_key_stops_the_handshake():
    with pytest.raises(Incompatible):
        proving(server_key=bytes(32)).receive(WELCOME, 0, 0)


def test_replays_and_false_reports_are_dropped():
    connection = Connection(1, KEYS, 0)
    connection.receive(from_server(100), 0)
    for packet in [
        from_server(100),
        from_server(36),
        from_server(101, delivered=1),
        from_server(101, largest=1),
    ]:
        with pytest.raises(Malformed):
            connection.receive(packet, 0)
    connection.receive(from_server(37), 0)
    connection.receive(from_server(101), 0)


def test_a_server_that_acknowledges_nothing_is_left():
    connection = Connection(1, KEYS, 0)
    for _ in range(2000):
        connection.send(bytes(1100))
        assert len(connection.poll(0) or b"") <= packets.MAX_DATAGRAM
    assert connection.closing


@pytest.mark.parametrize("reason", ["", "00", "01", "02", "02ff", "03", "09", "0d"])
def test_only_shutdown_or_no_reason_allows_dialling_again(reason):
    assert farewells.forbids_dialling(bytes.fromhex(reason)) == (reason not in ("", "02"))


@pytest.mark.parametrize("tag", ["05", "15"], ids=["a list", "a text"])
def test_a_length_is_a_u32(tag):
    with pytest.raises(Malformed):
        to_client.MESSAGES.decode(bytes.fromhex(tag + "808080808000"))


@pytest.mark.parametrize("tag", ["35", "36"], ids=["Servers", "Redirect"])
@pytest.mark.parametrize(
    "addresses",
    [
        pytest.param("", id="no count"),
        pytest.param("01 02 c0000201 b32b", id="unknown family"),
        pytest.param("01 00 c00002", id="short IPv4"),
        pytest.param("01 01 c0000201 b32b", id="short IPv6"),
        pytest.param("01 00 c0000201", id="no port"),
        pytest.param("01 00 c0000201 b3", id="short port"),
        pytest.param("01 00 c0000201 808004", id="port 65536"),
        pytest.param("01 00 c0000201 b32b 00", id="left over"),
        pytest.param("ffffffff0f 00 c0000201 b32b", id="huge count"),
    ],
)
def test_a_bad_address_is_malformed(tag, addresses):
    with pytest.raises(Malformed):
        to_client.MESSAGES.decode(bytes.fromhex(tag + addresses))


@pytest.mark.parametrize(
    "addresses",
    [
        pytest.param("00", id="none"),
        pytest.param("11" + "00 c0000201 b32b" * 17, id="seventeen"),
        pytest.param("01 00 00000000 00", id="no host and port 0"),
        pytest.param("01 01 00000000000000000000ffffc0000201 ffff03", id="IPv4 within IPv6"),
    ],
)
def test_odd_addresses_are_well_formed_and_keep_their_bytes(addresses):
    """The checker takes any change in the bytes for a fault of the server's encoding."""
    message = bytes.fromhex("35" + addresses)
    assert to_client.MESSAGES.encode(to_client.MESSAGES.decode(message)) == message


def test_server_text_cannot_control_the_terminal():
    line = narration.describe(to_client.Note("\x1b[2J\x9b\n\u202eZoë"))
    assert line == "note: \ufffd[2J\ufffd\ufffd\ufffdZoë"


def test_damaged_messages_in_any_order_raise_nothing():
    chance = random.Random(1)
    files = load("messages"), load("extensions")
    samples = [raw(entry) for file in files for entry in file["to_client"]["valid"]]
    lines = []
    for _ in range(1000):
        player = Player(EchoLink(), Settings("alice"), lines.append, 0)
        for message in map(bytearray, chance.choices(samples, k=20)):
            if chance.random() < 0.3:
                message[chance.randrange(len(message))] = chance.randrange(256)
            player.receive(bytes(message), 0, 0)
    assert all(line.isprintable() for line in lines)
