"""Every vector in spec/vectors."""

from dataclasses import asdict, is_dataclass

import pytest
from vectors import FOLDER, load, raw

from noughts_client import (
    farewells,
    from_host,
    noise,
    packets,
    plaintext,
    to_client,
    to_host,
    to_server,
)
from noughts_client.board import Rule
from noughts_client.cluster import Address
from noughts_client.connection import Connection
from noughts_client.errors import Malformed
from noughts_client.handshake import Handshake
from noughts_client.lobby import Score
from noughts_client.packets import Kind
from noughts_client.plaintext import Type

FAMILIES = {
    "to_server": to_server.MESSAGES,
    "to_client": to_client.MESSAGES,
    "farewell": farewells.MESSAGES,
}
MESSAGE_FILES = "messages", "extensions"
ADMIN = load("admin")
TRACE = load("connection")


def messages(group):
    return [
        pytest.param(FAMILIES[family], entry, id=f"{family}-{entry['bytes'][:16]}")
        for file in MESSAGE_FILES
        for family, groups in load(file).items()
        for entry in groups.get(group, [])
    ]


def frame_as_json(frame):
    match frame.type:
        case Type.MESSAGE:
            sequence, message = plaintext.split_message(frame)
            fields = {"sequence": sequence, "message": message.hex()}
        case Type.PING:
            fields = {"retry": frame.body != b"\0"}
        case Type.GOODBYE:
            fields = {"reason": frame.body.hex()}
        case _:
            fields = {"token": frame.body.hex()}
    return {"type": frame.type, **fields}


def field_as_json(value):
    match value:
        case Rule(win, run):
            name = win.name.title().replace("_", "")
            return name if run is None else {name: run}
        case to_client.After(game, change):
            return [game, change]
        case Score():
            return value.name.lower()
        case Address():
            return str(value)
        case list():
            return [field_as_json(item) for item in value]
        case _ if is_dataclass(value):
            # `from` is a keyword, so that field is `from_`.
            return {name.rstrip("_"): field_as_json(item) for name, item in vars(value).items()}
    return value


def message_as_json(message):
    name, fields = type(message).__name__, field_as_json(message)
    if name in ("SignIn", "Seek"):
        fields["wish"] = {key: fields.pop(key) for key in ("size", "players", "rule")}
    if name == "Watch":
        kind = "Player" if isinstance(message.subject, str) else "Game"
        fields["subject"] = {kind: message.subject}
    if isinstance(message, to_host.Ladder):
        fields["page"] = {key: fields.pop(key) for key in ("rows", "next")}
    if name == "RoomVariant":
        fields = fields["variant"]
    return {name: fields} if fields else name


def check_plaintext(entry):
    report, frames = plaintext.decode(raw(entry))
    assert asdict(report) == entry["report"]
    assert [frame_as_json(frame) for frame in frames] == entry["frames"]
    assert entry.get("decode_only") or plaintext.encode(report, frames) == raw(entry)


def objects_in(value):
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from objects_in(item)


def test_no_file_is_left_out():
    names = {path.stem for path in FOLDER.glob("*.json")}
    assert names == {"admin", "connection", "packets", "plaintexts", *MESSAGE_FILES}


def test_a_player_reads_the_hosts_farewells_and_skips_the_hosts_messages():
    for entry in ADMIN["farewells"]:
        farewell = farewells.MESSAGES.decode(raw(entry))
        assert message_as_json(farewell) == entry["value"]
        assert farewells.MESSAGES.encode(farewell) == raw(entry)
    assert {to_client.MESSAGES.decode(raw(entry)) for entry in ADMIN["replies"]} == {None}


def test_no_group_of_the_hosts_is_left_out():
    assert set(ADMIN) == {"farewells", "replies", "requests"}


@pytest.mark.parametrize("file", MESSAGE_FILES)
def test_no_group_of_messages_is_left_out(file):
    for groups in load(file).values():
        assert set(groups) <= {"valid", "unknown", "malformed"}


@pytest.mark.parametrize("file", sorted(path.stem for path in FOLDER.glob("*.json")))
def test_strings_match_their_numbers_and_no_long_number_lacks_one(file):
    spelled = set()
    for entry in objects_in(load(file)):
        for key, text in entry.items():
            if key.endswith("_string"):
                field = key.removesuffix("_string")
                # A message's string stands beside its `value`, and the number is inside that.
                (owner,) = entry["value"].values() if "value" in entry else [entry]
                assert text == str(owner[field])
                spelled.add((id(owner), field))
        # A parent comes before its children, so any string for these has been seen.
        for key, value in entry.items():
            if isinstance(value, int) and abs(value) >= 2**53:
                assert (id(entry), key) in spelled


@pytest.mark.parametrize("entry", load("packets")["valid"])
def test_valid_packet(entry):
    packet = packets.decode(raw(entry))
    match kind := Kind(entry["kind"]):
        case Kind.SEALED:
            assert (packet.id, packet.number) == (entry["id"], entry["number"])
            return
        case Kind.HELLO:
            fields = raw(entry, "ephemeral"), raw(entry, "cookie"), entry["version"]
            body = packets.hello(entry["id"], *fields).body
        case Kind.WRONG_VERSION:
            body = entry["oldest"].to_bytes(2) + entry["newest"].to_bytes(2)
        case _:
            body = bytes.fromhex(entry.get("cookie") or entry.get("message", ""))
    if entry.get("decode_only"):
        # Only the padding differs.
        assert (packet.kind, packet.id, packet.body[:54]) == (kind, entry["id"], body[:54])
        return
    assert packet == packets.Plain(kind, entry["id"], body)
    assert packet.encode() == raw(entry)


@pytest.mark.parametrize("entry", load("packets")["invalid"], ids=lambda entry: entry["why"])
def test_invalid_packet(entry):
    with pytest.raises(Malformed):
        packets.decode(raw(entry))


@pytest.mark.parametrize("entry", load("plaintexts")["valid"])
def test_valid_plaintext(entry):
    check_plaintext(entry)


@pytest.mark.parametrize("entry", load("plaintexts")["invalid"], ids=lambda entry: entry["why"])
def test_invalid_plaintext(entry):
    with pytest.raises(Malformed):
        plaintext.decode(raw(entry))


@pytest.mark.parametrize(("family", "entry"), messages("valid"))
def test_valid_message(family, entry):
    message = family.decode(raw(entry))
    assert message_as_json(message) == entry["value"]
    assert entry.get("decode_only") or family.encode(message) == raw(entry)


@pytest.mark.parametrize(("family", "entry"), messages("unknown"))
def test_unknown_message(family, entry):
    assert family.decode(raw(entry)) is None


@pytest.mark.parametrize(("family", "entry"), messages("malformed"))
def test_malformed_message(family, entry):
    with pytest.raises(Malformed):
        family.decode(raw(entry))


@pytest.mark.parametrize("entry", ADMIN["requests"], ids=lambda entry: entry["bytes"][:16])
def test_request(entry):
    request = from_host.decode(raw(entry))
    assert message_as_json(request) == entry["value"]
    assert from_host.encode(request) == raw(entry)


@pytest.mark.parametrize("entry", ADMIN["replies"], ids=lambda entry: entry["bytes"][:16])
def test_reply(entry):
    reply = to_host.Joiner().receive(raw(entry))
    assert message_as_json(reply) == entry["value"]
    assert to_host.encode(reply) == [raw(entry)]


def test_a_long_reply_is_cut_and_joined():
    """No vector is longer than one message."""
    reply = to_host.Done("x" * 1096)
    first, last = to_host.encode(reply)
    assert (first[:2], len(first), last) == (b"\x7f\0", 1100, b"\x7f\1x")
    skipped = to_client.MESSAGES.encode(to_client.Synced())
    joiner = to_host.Joiner()
    received = [joiner.receive(message) for message in (first, skipped, last, first, last)]
    assert received == [None, None, reply, None, reply]


@pytest.fixture
def agreement():
    """The outcome of the recorded handshake, whose packets must match byte for byte."""
    client = TRACE["client"]
    secrets = raw(client, "static_secret"), raw(client, "ephemeral_secret")
    handshake = Handshake(TRACE["id"], *secrets, server_key=None, now=0)
    for entry in TRACE["datagrams"]:
        if entry["kind"] == Kind.SEALED:
            break
        if entry["from"] == "client":
            assert handshake.poll(entry["ms"] / 1000) == raw(entry)
        else:
            handshake.receive(packets.decode(raw(entry)), 0, entry["ms"] / 1000)
    return handshake.agreement


def sealed_entries():
    return [entry for entry in TRACE["datagrams"] if entry["kind"] == Kind.SEALED]


def test_connection_keys(agreement):
    client, server = TRACE["client"], TRACE["server"]
    assert noise.public_key(raw(client, "static_secret")) == raw(client, "static_public")
    assert agreement.server_key == raw(server, "static_public")
    assert agreement.sending_key == raw(client, "sealing_key")
    assert agreement.receiving_key == raw(server, "sealing_key")


@pytest.mark.parametrize("entry", sealed_entries())
def test_connection_sealing(agreement, entry):
    key = agreement.sending_key if entry["from"] == "client" else agreement.receiving_key
    body = raw(entry["plaintext"])
    assert packets.seal(key, TRACE["id"], entry["number"], body) == raw(entry)
    assert packets.decode(raw(entry)).open(key) == body
    check_plaintext(entry["plaintext"])


def test_connection_replay(agreement):
    """Sending whenever the recorded client did keeps the server's reports true."""

    def without_pings(frames):
        return [frame for frame in frames if frame.type is not Type.PING]

    connection = Connection(TRACE["id"], agreement, 0)
    delivered = []
    for entry in sealed_entries():
        now = entry["ms"] / 1000
        if entry["from"] == "server":
            delivered += connection.receive(packets.decode(raw(entry)), now)
            continue
        recorded_report, recorded = plaintext.decode(raw(entry["plaintext"]))
        for frame in recorded:
            if frame.type is Type.MESSAGE:
                connection.send(plaintext.split_message(frame)[1])
            elif frame.type is Type.GOODBYE:
                for bad in TRACE["dropped"]:
                    with pytest.raises(Malformed):
                        connection.receive(packets.decode(raw(bad)), now)
                    assert not connection.closed, bad["why"]
                connection.close(frame.body)
        packet = packets.decode(connection.poll(now))
        report, frames = plaintext.decode(packet.open(agreement.sending_key))
        assert (packet.number, report.delivered) == (entry["number"], recorded_report.delivered)
        assert without_pings(frames) == without_pings(recorded)

    kinds = [type(to_client.MESSAGES.decode(message)) for message in delivered]
    assert kinds == [to_client.Welcome, to_client.Rating, to_client.Waiting]
    assert connection.closed
