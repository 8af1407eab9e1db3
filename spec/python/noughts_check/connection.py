"""Either end of a connection, with the controls that a check needs to misbehave.

Left alone, it is a correct minimal peer: it answers, resends and, as a client, pings. A check can
switch those off, and can seal any plaintext under any number.
"""

import asyncio
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from noughts_client import packets, plaintext
from noughts_client.errors import Malformed
from noughts_client.packets import Sealed
from noughts_client.plaintext import PING, Frame, Report, Type

from . import describe
from .audit import Audit, Breach
from .bad_link import BadLink
from .checks import PATIENCE, Failure
from .log import Log
from .udp import Address, Received, Socket

RESEND_INTERVAL = 0.25
# An answer this late means that the peer was held up, and may have taken us for silent.
LATE_ANSWER = 1.0
MESSAGE_WINDOW = 64
# A network may deliver a datagram twice, so it takes more copies than that to blame the sender.
_MOST_COPIES = 2


@dataclass(frozen=True)
class Keys:
    sending: bytes
    receiving: bytes


@dataclass(frozen=True)
class Arrival:
    """An authentic packet from the peer."""

    report: Report
    frames: list[Frame]
    socket: Socket
    at: float

    def body(self, type: Type) -> bytes | None:
        return next((frame.body for frame in self.frames if frame.type is type), None)

    def has(self, type: Type) -> bool:
        return self.body(type) is not None

    @property
    def messages(self) -> dict[int, bytes]:
        """The messages in it, by sequence number."""
        return dict(plaintext.split_message(f) for f in self.frames if f.type is Type.MESSAGE)


@dataclass(frozen=True)
class Goodbye:
    reason: bytes


class Connection:
    def __init__(
        self, id: int, keys: Keys, socket: Socket, peer: Address, audit: Audit, *, pings: bool
    ) -> None:
        self.id = id
        self.socket = socket
        self.peer = peer
        self.arrivals: Log[Arrival] = Log()
        # The peer's messages, once each and in order, and then its Goodbye.
        self.inbox: Log[bytes | Goodbye] = Log()
        self.on_message: Callable[[bytes], None] = lambda message: None
        self.goodbye: Goodbye | None = None
        # The capabilities whose messages the peer may send.
        self.capabilities = 0
        # False stops answers, resends and pings, so that only what the check sends goes out.
        self.is_automatic = True
        self.pings = pings
        self.saw_late_answer = False

        self.last_number = 0
        self.last_sent_at = 0.0
        self.delivered = 0
        self.acknowledged = 0
        self._keys = keys
        self._audit = audit
        self._sent: list[bytes] = []
        self._messages_offered = 0
        self._largest = 0
        self._frozen_delivered: int | None = None
        self._ciphertexts: dict[int, bytes] = {}
        self._copies: Counter[int] = Counter()
        self._unanswered: dict[int, float] = {}
        self._outward: BadLink | None = None
        self._inward: BadLink | None = None
        socket.handlers[id] = self.receive
        self._timer = asyncio.get_running_loop().call_later(RESEND_INTERVAL, self._tick)

    @property
    def next_sequence(self) -> int:
        return len(self._sent)

    @property
    def report(self) -> Report:
        frozen = self._frozen_delivered
        return Report(self.delivered if frozen is None else frozen, self._largest)

    def withhold_acknowledgements(self) -> None:
        """Report no further message as delivered, just as if each had been lost."""
        self._frozen_delivered = self.delivered

    def resume_acknowledgements(self) -> None:
        self._frozen_delivered = None

    def use_bad_link(self, seed: int) -> None:
        self._outward, self._inward = BadLink(2 * seed), BadLink(2 * seed + 1)

    def take_number(self) -> int:
        self.last_number += 1
        return self.last_number

    def frame_ahead(self, message: bytes, gap: int = 0) -> Frame:
        """Frame a message as the next, or `gap` after the next, without queueing it."""
        self._messages_offered = max(self._messages_offered, self.next_sequence + gap + 1)
        return plaintext.message_frame(self.next_sequence + gap, message)

    def queue(self, message: bytes) -> Frame:
        """Make the message the next one, and return its frame without sending it."""
        frame = self.frame_ahead(message)
        self._sent.append(message)
        return frame

    def seal(self, body: bytes, number: int | None = None) -> bytes:
        number = self.take_number() if number is None else number
        return packets.seal(self._keys.sending, self.id, number, body)

    def packet(self, frames: Sequence[Frame], number: int | None = None) -> bytes:
        return self.seal(plaintext.encode(self.report, frames), number)

    def send_datagram(self, datagram: bytes) -> None:
        self.last_sent_at = time.monotonic()
        if self._outward:
            self._outward.carry(lambda: self.socket.send(datagram, self.peer))
        else:
            self.socket.send(datagram, self.peer)

    def send_frames(self, *frames: Frame) -> None:
        self.send_datagram(self.packet(frames))
        if frames:
            self._unanswered[self.last_number] = self.last_sent_at

    def send(self, *messages: bytes) -> None:
        """Send messages reliably."""
        for message in messages:
            self.queue(message)
        self.send_frames(*self._unacknowledged_frames())

    def say_goodbye(self, reason: bytes) -> None:
        self.is_automatic = False
        self._outward = None
        for _ in range(3):
            self.send_frames(Frame(Type.GOODBYE, reason))

    def stop(self) -> None:
        self.is_automatic = False
        self._timer.cancel()

    async def repeat_until(
        self, send: Callable[[], None], matches: Callable[[Arrival], bool], sent: str, expected: str
    ) -> Arrival:
        """Call `send` again and again until a packet that matches has arrived."""
        start = len(self.arrivals)
        deadline = time.monotonic() + PATIENCE
        while time.monotonic() < deadline:
            send()
            if arrival := await self.arrivals.find(matches, start, RESEND_INTERVAL):
                return arrival
            if self.goodbye:
                break
        raise Failure(sent, expected, self.describe_latest(start))

    async def ask_for_report(self, sent: str) -> Report:
        """Ping, and return the peer's report on everything that was sent before the Ping."""
        first = self.last_number + 1
        answer = await self.repeat_until(
            lambda: self.send_frames(PING),
            lambda arrival: arrival.report.largest >= first and not arrival.has(Type.GOODBYE),
            f"{sent}, then Pings",
            "an answer to a Ping",
        )
        return answer.report

    async def flush(self) -> None:
        """Send our messages as fast as the peer acknowledges them, until none is left."""
        while self.acknowledged < self.next_sequence:
            await self._send_oldest()

    async def settle(self) -> None:
        """Wait until the peer has acknowledged our messages, and has had our report of its own."""
        await self.repeat_until(
            lambda: self.send_frames(PING, *self._unacknowledged_frames()),
            lambda arrival: arrival.report.delivered >= self.next_sequence and not arrival.messages,
            f"{self.next_sequence} Messages, and Pings",
            f"delivered={self.next_sequence}, and no resend of what we acknowledged",
        )

    def describe_latest(self, start: int) -> str:
        """What a check got instead of the packet that it waited for."""
        if self.goodbye:
            return describe.goodbye(self.goodbye.reason)
        if not (arrivals := self.arrivals.since(start)):
            return self.socket.describe_silence()
        last = arrivals[-1]
        report = f"delivered={last.report.delivered}, largest={last.report.largest}"
        return f"{len(arrivals)} other packets, lastly {describe.frames(last.frames)} ({report})"

    def receive(self, received: Received) -> None:
        packet = received.packet
        if not isinstance(packet, Sealed):
            return
        try:
            report, frames = plaintext.decode(packet.open(self._keys.receiving))
        except Malformed as error:
            got = f"a sealed packet that cannot be read ({error})"
            received.socket.last_unreadable = got
            self._audit.note(Breach.LAYOUT, got)
            return
        self._audit_packet(packet, report, frames)
        arrival = Arrival(report, frames, received.socket, received.at)
        if self._copies[packet.number] > 1:
            return
        if self._inward:
            self._inward.carry(lambda: self._accept(packet.number, arrival))
        else:
            self._accept(packet.number, arrival)

    async def _send_oldest(self) -> None:
        oldest = self.acknowledged
        await self.repeat_until(
            self.send,
            lambda arrival: self.acknowledged > oldest,
            f"Message {oldest}",
            f"a report with delivered={oldest + 1} or more",
        )

    def _audit_packet(self, packet: Sealed, report: Report, frames: list[Frame]) -> None:
        self._audit.see_frames(frames)
        number = packet.number
        self._copies[number] += 1
        if number == 0:
            self._audit.note(Breach.NUMBER_REUSED, "a packet numbered 0")
        elif self._ciphertexts.setdefault(number, packet.ciphertext) != packet.ciphertext:
            self._audit.note(Breach.NUMBER_REUSED, f"two different packets numbered {number}")
        elif self._copies[number] > _MOST_COPIES:
            self._audit.note(Breach.NUMBER_REUSED, f"packet {number} sent again and again")
        if report.largest > self.last_number or report.delivered > self._messages_offered:
            self._audit.note(
                Breach.FALSE_REPORT,
                f"largest={report.largest} and delivered={report.delivered} after "
                f"{self.last_number} packets and {self._messages_offered} messages",
            )

    def _accept(self, number: int, arrival: Arrival) -> None:
        self.arrivals.add(arrival)
        self._largest = max(self._largest, number)
        if self.goodbye:
            return
        if (reason := arrival.body(Type.GOODBYE)) is not None:
            self.goodbye = Goodbye(reason)
            self.inbox.add(self.goodbye)
            if self.is_automatic:
                self.send_frames(Frame(Type.GOODBYE, b""))
            self.stop()
            return
        self._read_report(arrival)
        for sequence, message in sorted(arrival.messages.items()):
            if sequence == self.delivered and not self.inbox.is_full:
                self.delivered += 1
                self._audit.see_message(message, self.capabilities)
                self.inbox.add(message)
                self.on_message(message)
        if self.is_automatic and (arrival.messages or arrival.has(Type.PING)):
            self.send_frames()

    def _read_report(self, arrival: Arrival) -> None:
        report = arrival.report
        self.acknowledged = max(self.acknowledged, min(report.delivered, self.next_sequence))
        for number in [number for number in self._unanswered if number <= report.largest]:
            self.saw_late_answer |= arrival.at - self._unanswered.pop(number) > LATE_ANSWER

    def _unacknowledged_frames(self) -> list[Frame]:
        """As many of the oldest as fit in one packet beside a Ping."""
        room = packets.MAX_PLAINTEXT - plaintext.REPORT_SIZE - len(PING.encode())
        frames = []
        for sequence in range(self.acknowledged, self.next_sequence)[:MESSAGE_WINDOW]:
            frame = plaintext.message_frame(sequence, self._sent[sequence])
            room -= len(frame.encode())
            if room < 0:
                break
            frames.append(frame)
        return frames

    def _tick(self) -> None:
        self._timer = asyncio.get_running_loop().call_later(RESEND_INTERVAL, self._tick)
        frames = ([PING] if self.pings else []) + self._unacknowledged_frames()
        if self.is_automatic and frames:
            self.send_frames(*frames)
