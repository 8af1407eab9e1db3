"""A network that loses, duplicates and reorders packets."""

import asyncio
import random
from collections.abc import Callable

DESCRIPTION = "loses, duplicates and delays a fifth of the packets each way"

_SHARE = 0.2
_DELAY = 0.08
# A longer run of losses could add up to 2 s of silence, which would rightly pause the game.
_MOST_LOSSES_IN_A_ROW = 2


class BadLink:
    """One direction of the link. The seed makes every run treat its nth packet alike."""

    def __init__(self, seed: int) -> None:
        self._random = random.Random(seed)
        self._losses_in_a_row = 0

    def carry(self, arrive: Callable[[], None]) -> None:
        """Call `arrive` once for each copy of a packet that gets through."""
        if self._happens() and self._losses_in_a_row < _MOST_LOSSES_IN_A_ROW:
            self._losses_in_a_row += 1
            return
        self._losses_in_a_row = 0
        for _ in range(2 if self._happens() else 1):
            asyncio.get_running_loop().call_later(_DELAY if self._happens() else 0, arrive)

    def _happens(self) -> bool:
        return self._random.random() < _SHARE
