"""Watches all the traffic of a run for breaches of the rules that hold at every moment.

A breach is kept for the one check that is about that rule. Otherwise a server that wrote one
number wrongly would fail every check in which that number came up.
"""

from collections import Counter
from enum import Enum, auto

from noughts_client.codec import Tagged
from noughts_client.errors import Malformed
from noughts_client.plaintext import Frame, Type

from . import describe
from .protocol import Capability


class Breach(Enum):
    DATAGRAM_SIZE = auto()
    LAYOUT = auto()
    NUMBER_REUSED = auto()
    FRAME_TWICE = auto()
    FALSE_REPORT = auto()
    ENCODING = auto()
    CAPABILITY = auto()
    SOURCE_ADDRESS = auto()


class Audit:
    def __init__(self, messages: Tagged, gated_tags: dict[Capability, range]) -> None:
        """Both arguments describe what the peer sends."""
        self.messages = messages
        self.first_breaches: dict[Breach, str] = {}
        self._gated_tags = gated_tags

    def note(self, breach: Breach, got: str) -> None:
        self.first_breaches.setdefault(breach, got)

    def see_frames(self, frames: list[Frame]) -> None:
        counts = Counter(frame.type for frame in frames if frame.type is not Type.MESSAGE)
        if any(count > 1 for count in counts.values()):
            self.note(Breach.FRAME_TWICE, f"a packet with {describe.frames(frames)}")

    def see_message(self, raw: bytes, capabilities: int) -> None:
        try:
            message = self.messages.decode(raw)
        except Malformed as error:
            self.note(Breach.ENCODING, f"a malformed message ({error}): {describe.data(raw)}")
            return
        if message is None:
            return
        # The codec writes the shortest varints, and nothing else has two encodings.
        if self.messages.encode(message) != raw:
            self.note(Breach.ENCODING, f"{describe.message(message)} as {describe.data(raw)}")
        for capability, tags in self._gated_tags.items():
            if raw[0] in tags and not capabilities & capability:
                got = f"{describe.message(message)} without {describe.message(capability)}"
                self.note(Breach.CAPABILITY, got)
