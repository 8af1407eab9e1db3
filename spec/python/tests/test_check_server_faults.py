"""Faults planted in the reference server, by a proxy, are each caught by the right check."""

import zlib
from dataclasses import replace

import pytest
from checker import Run, named
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305
from proxy import Proxy

from noughts_check.protocol import Refusal
from noughts_client import noise, packets, plaintext, to_client
from noughts_client.errors import Malformed
from noughts_client.plaintext import Frame, Type


class IgnoresTheCrc(Proxy):
    def decode(self, datagram):
        if datagram[:1] != bytes([packets.Kind.SEALED]):
            datagram = datagram[:-4] + zlib.crc32(packets.MAGIC + datagram[:-4]).to_bytes(4)
        return packets.decode(datagram)


class IgnoresTheTag(Proxy):
    def open(self, packet, key):
        # ChaCha20 is its own inverse, so encrypting again decrypts without looking at the tag.
        cipher = ChaCha20Poly1305(key)
        return cipher.encrypt(noise.nonce(packet.number), packet.ciphertext[:-16], None)[:-16]


class SeesOneAddressPerId(Proxy):
    """It binds no cookie to a port, and follows a client to a new one with no Challenge."""

    def path_of(self, client, id):
        return id


class AcceptsReplays(Proxy):
    """The server sees numbers doubled, which leaves an odd one free for each replay."""

    def packet_to_server(self, session, number, body):
        is_replay = number in session.seen
        session.seen.add(number)
        return 2 * number + is_replay, body

    def packet_to_client(self, session, number, body):
        report, frames = plaintext.decode(body)
        return number, plaintext.encode(replace(report, largest=report.largest // 2), frames)


class DropsUnknownFrames(Proxy):
    def packet_to_server(self, session, number, body):
        if plaintext.encode(*plaintext.decode(body)) != body:
            raise Malformed("an unknown frame")
        return number, body


class NeverResends(Proxy):
    def frame_to_client(self, session, frame):
        if frame.type is Type.MESSAGE and frame in session.seen:
            return None
        session.seen.add(frame)
        return frame


class IgnoresOldMessages(Proxy):
    def frame_to_server(self, session, frame):
        if frame.type is Type.MESSAGE and frame in session.seen:
            return None
        session.seen.add(frame)
        return frame


class RefusesUnknownTags(Proxy):
    def message_to_server(self, message):
        return b"" if message[:1] == bytes([8]) else message


class TakesEveryKeyForTheOwner(Proxy):
    def static_for(self, client_key):
        return bytes(range(noise.KEY_SIZE))


class TakesAbsentForQuit(Proxy):
    def frame_to_server(self, session, frame):
        return Frame(Type.GOODBYE, b"\0") if frame.type is Type.GOODBYE else frame


class GivesTheWrongRefusal(Proxy):
    def message_to_client(self, message):
        match to_client.MESSAGES.decode(message):
            case to_client.MoveRefused(why=Refusal.OCCUPIED) as refused:
                return to_client.MESSAGES.encode(replace(refused, why=Refusal.OUT_OF_RANGE))
        return message


class GivesDrawsToX(Proxy):
    def message_to_client(self, message):
        match to_client.MESSAGES.decode(message):
            case to_client.Over(winner=None) as over:
                return to_client.MESSAGES.encode(replace(over, winner=1))
        return message


class PadsAVarint(Proxy):
    def message_to_client(self, message):
        # A Rating of 0 points, with the 0 in two bytes.
        return b"\x01\x80\x00" + message[2:] if message[:2] == b"\x01\x00" else message


# Each fault, the check that must catch it, and part of what that check must say that it got.
FAULTS = [
    (IgnoresTheCrc, "damaged-plain", "Cookie"),
    (IgnoresTheTag, "damaged-packet", "delivered=2"),
    (SeesOneAddressPerId, "cookie-port", "Welcome"),
    (SeesOneAddressPerId, "roaming-response", "a bare report"),
    (AcceptsReplays, "replay", "delivered=2"),
    (DropsUnknownFrames, "unknown-frame", "delivered=1"),
    (NeverResends, "resend", "a bare report"),
    (IgnoresOldMessages, "answer-duplicate", "nothing"),
    (RefusesUnknownTags, "unknown-message", "the farewell Protocol"),
    (TakesEveryKeyForTheOwner, "name-taken", "Welcome"),
    (TakesAbsentForQuit, "rejoin", "Left"),
    (GivesTheWrongRefusal, "move-occupied", "why=2"),
    (GivesDrawsToX, "draw", "winner=1"),
    (PadsAVarint, "encoding", "01 80 00"),
]
# A whole game, which none of the faults spoils. It shows that the server still works.
CONTROL = "points"


def check_through(proxy, names):
    with proxy:
        return Run("server", "127.0.0.1", proxy.port, "--only", ",".join(names)).results()


def test_the_same_checks_pass_through_a_proxy_with_no_fault(server):
    names = {name for _, name, _ in FAULTS} | {CONTROL}
    assert named(check_through(Proxy(server.port), names), "PASS") == names


@pytest.mark.parametrize(("fault", "name", "got"), FAULTS)
def test_a_planted_fault_is_caught(server, fault, name, got):
    results = check_through(fault(server.port), [name, CONTROL])
    assert named(results, "FAIL") == {name}
    assert named(results, "PASS") == {CONTROL}
    assert got in results[name]["got"]
