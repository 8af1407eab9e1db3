"""Which sealed packets are accepted, and which are dropped (transport.md, sections 4 and 5).

Waiting cannot prove that a packet was dropped. So each packet here carries the next Message, and
the `delivered` of the peer's next report tells whether it got in.
"""

from dataclasses import replace

from noughts_client import packets, plaintext
from noughts_client.plaintext import Type

from ..checks import Checklist, Failure
from ..connection import Connection
from ..trial import Trial

CHECKS: Checklist[Trial] = Checklist()

_REPLAY_WINDOW = 64
# Far above the five types of version 1, so that a later version is unlikely to use it.
_UNKNOWN_TYPE = 0xEE


async def expect_dropped(connection: Connection, datagram: bytes, sent: str) -> None:
    connection.send_datagram(datagram)
    report = await connection.ask_for_report(sent)
    if report.delivered != connection.next_sequence:
        expected = f"it to be dropped, leaving delivered={connection.next_sequence}"
        raise Failure(sent, expected, f"delivered={report.delivered}")


async def expect_accepted(connection: Connection, datagram: bytes, sent: str) -> None:
    """The datagram holds the newest queued Message, which nothing else may bring to the peer."""
    assert not connection.is_automatic
    connection.send_datagram(datagram)
    connection.send_datagram(datagram)
    report = await connection.ask_for_report(sent)
    if report.delivered != connection.next_sequence:
        expected = f"it to be accepted, making delivered={connection.next_sequence}"
        raise Failure(sent, expected, f"delivered={report.delivered}")


def flip_bit(data: bytes, index: int) -> bytes:
    damaged = bytearray(data)
    damaged[index] ^= 1
    return bytes(damaged)


def _raw_frame(type: int, body: bytes) -> bytes:
    return bytes([type]) + len(body).to_bytes(2) + body


def _padded(body: bytes, datagram_size: int) -> bytes:
    """Add an unknown frame of the length that makes the sealed datagram this long."""
    overhead = packets.MAX_DATAGRAM - packets.MAX_PLAINTEXT + len(_raw_frame(0, b""))
    return body + _raw_frame(_UNKNOWN_TYPE, bytes(datagram_size - overhead - len(body)))


async def _open_by_hand(trial: Trial) -> Connection:
    connection = await trial.open()
    connection.is_automatic = False
    return connection


@CHECKS.must("transport 5", "A sealed packet that is damaged is dropped, and changes nothing")
async def damaged_packet(trial: Trial) -> None:
    connection = await _open_by_hand(trial)
    number = connection.take_number()
    genuine = connection.packet([connection.frame_ahead(trial.harmless_message)], number)
    for where, index in (("tag", -1), ("ciphertext", 22), ("packet number", 9), ("kind", 0)):
        sent = f"a Message in a packet with one bit of its {where} changed"
        await expect_dropped(connection, flip_bit(genuine, index), sent)
    for length in (len(genuine) - 1, 28, 13, 1, 0):
        sent = f"a Message in a packet cut to {length} bytes"
        await expect_dropped(connection, genuine[:length], sent)
    connection.queue(trial.harmless_message)
    await expect_accepted(connection, genuine, "damaged copies of a packet, then the packet itself")


@CHECKS.must("transport 5", "A packet whose number was accepted before is dropped")
async def replay(trial: Trial) -> None:
    connection = await _open_by_hand(trial)
    earlier = (await connection.ask_for_report("nothing")).largest
    frame = connection.frame_ahead(trial.harmless_message)
    sent = f"a new Message under the largest number accepted, {earlier}"
    await expect_dropped(connection, connection.packet([frame], earlier), sent)
    # The Pings of that step have made it an older number, which a receiver looks up differently.
    sent = f"a new Message under a number accepted earlier, {earlier}"
    await expect_dropped(connection, connection.packet([frame], earlier), sent)


@CHECKS.must("transport 5", "A packet numbered 0 is dropped")
async def number_zero(trial: Trial) -> None:
    connection = await _open_by_hand(trial)
    datagram = connection.packet([connection.frame_ahead(trial.harmless_message)], 0)
    await expect_dropped(connection, datagram, "a Message in packet 0")


@CHECKS.must("transport 5", "A packet 64 or more below the largest accepted is dropped")
async def old_packet(trial: Trial) -> None:
    connection = await _open_by_hand(trial)
    old = connection.packet([connection.frame_ahead(trial.harmless_message)])
    connection.last_number += _REPLAY_WINDOW - 1
    await connection.ask_for_report("a jump in packet numbers")
    await expect_dropped(connection, old, "a Message in a packet 64 below the largest")


@CHECKS.must("transport 5", "A packet that is overtaken by 63 numbers is still accepted")
async def late_packet(trial: Trial) -> None:
    connection = await _open_by_hand(trial)
    late = connection.packet([connection.queue(trial.harmless_message)])
    connection.last_number += _REPLAY_WINDOW - 2
    connection.send_frames()
    await expect_accepted(connection, late, "a Message in a packet 63 below the largest")


@CHECKS.must("transport 5", "A datagram of 1,200 bytes is accepted, and a longer one is dropped")
async def datagram_limit(trial: Trial) -> None:
    connection = await _open_by_hand(trial)
    body = plaintext.encode(connection.report, [connection.frame_ahead(trial.harmless_message)])
    too_long = connection.seal(_padded(body, packets.MAX_DATAGRAM + 1))
    await expect_dropped(connection, too_long, "a Message in a datagram of 1,201 bytes")
    connection.queue(trial.harmless_message)
    longest = connection.seal(_padded(body, packets.MAX_DATAGRAM))
    sent = "a Message in a datagram that an unknown frame fills to 1,200 bytes"
    await expect_accepted(connection, longest, sent)


@CHECKS.must("transport 5", "A packet with a malformed plaintext is dropped whole")
async def malformed_plaintext(trial: Trial) -> None:
    connection = await _open_by_hand(trial)
    body = plaintext.encode(connection.report, [connection.frame_ahead(trial.harmless_message)])
    endings = {
        "a frame header that is cut short": bytes([Type.PING, 0]),
        "a frame body that is cut short": _raw_frame(_UNKNOWN_TYPE, bytes(8))[:-1],
        "a Ping of 2 bytes": _raw_frame(Type.PING, bytes(2)),
        "a Message of 3 bytes": _raw_frame(Type.MESSAGE, bytes(3)),
        "a Message of 1,101 bytes": _raw_frame(Type.MESSAGE, bytes(4 + 1101)),
        "a Goodbye of 65 bytes": _raw_frame(Type.GOODBYE, bytes(65)),
        "a Challenge of 7 bytes": _raw_frame(Type.CHALLENGE, bytes(7)),
        "a Response of 9 bytes": _raw_frame(Type.RESPONSE, bytes(9)),
    }
    for flaw, ending in endings.items():
        sent = f"a Message followed by {flaw}"
        await expect_dropped(connection, connection.seal(body + ending), sent)

    # With no room for a Message, this shows as a number that is no longer free.
    number = connection.take_number()
    connection.send_datagram(connection.seal(body[: plaintext.REPORT_SIZE - 1], number))
    datagram = connection.packet([connection.queue(trial.harmless_message)], number)
    sent = "a plaintext shorter than the report, then a Message under the same number"
    await expect_accepted(connection, datagram, sent)


@CHECKS.must("transport 5", "A packet that reports what was never sent is dropped")
async def false_report(trial: Trial) -> None:
    connection = await _open_by_hand(trial)
    frame = connection.frame_ahead(trial.harmless_message)
    truth = connection.report
    # Far enough ahead that the peer cannot have made it true while this packet was on its way.
    lies = {
        "largest": replace(truth, largest=truth.largest + 1000),
        "delivered": replace(truth, delivered=truth.delivered + 1000),
    }
    for field, report in lies.items():
        datagram = connection.seal(plaintext.encode(report, [frame]))
        await expect_dropped(connection, datagram, f"a Message, with `{field}` 1,000 too high")


@CHECKS.must("transport 5", "A report with a lower `delivered` than before means nothing")
async def old_report(trial: Trial) -> None:
    connection = await _open_by_hand(trial)
    report = replace(connection.report, delivered=0)
    datagram = connection.seal(plaintext.encode(report, [connection.queue(trial.harmless_message)]))
    await expect_accepted(connection, datagram, "a Message, with delivered=0 in the report")


@CHECKS.must("transport 4", "A frame of an unknown type is skipped")
async def unknown_frame(trial: Trial) -> None:
    connection = await _open_by_hand(trial)
    unknown = _raw_frame(_UNKNOWN_TYPE, b"anything") + _raw_frame(_UNKNOWN_TYPE + 1, b"")
    message = connection.queue(trial.harmless_message).encode()
    datagram = connection.seal(plaintext.encode(connection.report, []) + unknown + message)
    await expect_accepted(connection, datagram, "two frames of unknown types, then a Message")
