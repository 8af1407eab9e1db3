"""Reliable messages, liveness and closing on one connection (transport.md, sections 5 to 7)."""

from collections import deque
from itertools import islice

from . import packets, plaintext
from .errors import Malformed
from .noise import Agreement
from .packets import Sealed
from .plaintext import Frame, Report, Type

_PING_INTERVAL = 0.25
_SILENT_PING_INTERVAL = 0.5
_SILENT_AFTER = 2.0
_CLOSED_AFTER = 60.0
_GOODBYE_INTERVAL = 0.04
_GOODBYE_TRIES = 8
_REPLAY_WINDOW = 64
_MESSAGE_WINDOW = 64
_MAX_QUEUE = 1024
# Short of 2³², to leave numbers for the Goodbyes.
_LAST_NUMBER = 2**32 - 2 * _MAX_QUEUE


class Connection:
    """One connection. `reason` is the server's, and stays empty unless the server closed first."""

    def __init__(self, id: int, keys: Agreement, now: float) -> None:
        self.id = id
        self.closed = False
        self.reason = b""
        self._keys = keys
        self._heard_at = now
        self._timer = now + _PING_INTERVAL

        self._accepted: set[int] = set()
        self._largest = 0
        self._delivered = 0
        self._owes_answer = False
        self._challenge: bytes | None = None

        self._packets_sent = 0
        self._messages_sent = 0
        self._acknowledged = 0
        self._queue: deque[bytes] = deque()
        self._goodbye: Frame | None = None
        self._goodbyes_left = 0

    @property
    def closing(self) -> bool:
        return self._goodbye is not None

    def silent(self, now: float) -> bool:
        return now - self._heard_at >= _SILENT_AFTER

    def send(self, message: bytes) -> None:
        if len(message) > plaintext.MAX_MESSAGE:
            raise ValueError("the message is too long")
        if len(self._queue) >= _MAX_QUEUE or self._messages_sent >= _LAST_NUMBER:
            self.close(b"")
        else:
            self._queue.append(message)

    def close(self, reason: bytes, tries: int = _GOODBYE_TRIES) -> None:
        if not self.closing:
            self._goodbye = Frame(Type.GOODBYE, reason)
            self._goodbyes_left = tries
            self._timer = float("-inf")

    def receive(self, packet: Sealed, now: float) -> list[bytes]:
        """Return the messages that the packet delivers, or raise Malformed to drop it."""
        report, frames = self._check(packet)
        self._largest = max(self._largest, packet.number)
        self._accepted.add(packet.number)
        self._accepted = {n for n in self._accepted if n > self._largest - _REPLAY_WINDOW}

        goodbye = next((frame for frame in frames if frame.type is Type.GOODBYE), None)
        if goodbye and self.closing:
            self.closed = True
        elif goodbye:
            self.reason = goodbye.body
            self.close(b"", tries=1)
        if self.closing:
            return []

        self._heard_at = now
        while self._acknowledged < report.delivered:
            self._queue.popleft()
            self._acknowledged += 1
        return self._handle(frames)

    def poll(self, now: float) -> bytes | None:
        """Return the datagram that is due, if any."""
        if self._packets_sent >= _LAST_NUMBER:
            self.close(b"")
        if now - self._heard_at >= _CLOSED_AFTER:
            self.closed = True
        if self.closed:
            return None
        frames = self._closing_frames(self._goodbye, now) if self._goodbye else self._frames(now)
        if frames is None:
            return None
        self._packets_sent += 1
        body = plaintext.encode(Report(self._delivered, self._largest), frames)
        return packets.seal(self._keys.sending_key, self.id, self._packets_sent, body)

    def _check(self, packet: Sealed) -> tuple[Report, list[Frame]]:
        if packet.id != self.id:
            raise Malformed("another connection's id")
        too_old = packet.number <= max(0, self._largest - _REPLAY_WINDOW)
        if too_old or packet.number in self._accepted:
            raise Malformed("a replay")
        report, frames = plaintext.decode(packet.open(self._keys.receiving_key))
        if report.largest > self._packets_sent or report.delivered > self._messages_sent:
            raise Malformed("a report of what was never sent")
        return report, frames

    def _handle(self, frames: list[Frame]) -> list[bytes]:
        messages = []
        for frame in frames:
            if frame.type is Type.CHALLENGE:
                self._challenge = frame.body
            elif frame.type is Type.MESSAGE:
                sequence, message = plaintext.split_message(frame)
                if sequence == self._delivered:
                    self._delivered += 1
                    messages.append(message)
            self._owes_answer |= frame.type is not Type.RESPONSE
        return messages

    def _closing_frames(self, goodbye: Frame, now: float) -> list[Frame] | None:
        if now < self._timer:
            return None
        self._timer = now + _GOODBYE_INTERVAL
        self._goodbyes_left -= 1
        self.closed = self._goodbyes_left == 0
        return [goodbye]

    def _frames(self, now: float) -> list[Frame] | None:
        # Pings and resends have the same period, so one timer serves both.
        timer_due = now >= self._timer
        frames = [plaintext.PING] if timer_due else []
        if timer_due:
            self._timer = now + (_SILENT_PING_INTERVAL if self.silent(now) else _PING_INTERVAL)
        if self._challenge:
            frames.append(Frame(Type.RESPONSE, self._challenge))

        messages = self._messages_that_fit(frames)
        end = self._acknowledged + len(messages)
        if timer_due or (end > self._messages_sent and not self.silent(now)):
            frames += messages
            self._messages_sent = max(self._messages_sent, end)

        due = bool(frames) or self._owes_answer
        self._owes_answer, self._challenge = False, None
        return frames if due else None

    def _messages_that_fit(self, others: list[Frame]) -> list[Frame]:
        # Only one packet's worth is ever in flight, which is well inside the 16 KiB limit.
        room = packets.MAX_PLAINTEXT - plaintext.REPORT_SIZE - sum(len(f.encode()) for f in others)
        frames = []
        for sequence, message in enumerate(
            islice(self._queue, _MESSAGE_WINDOW), self._acknowledged
        ):
            frame = plaintext.message_frame(sequence, message)
            room -= len(frame.encode())
            if room < 0:
                break
            frames.append(frame)
        return frames
