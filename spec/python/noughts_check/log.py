"""A bounded record of what has arrived, which a check can wait on."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Generic, TypeVar

from .checks import PATIENCE, Failure

T = TypeVar("T")

# The longest check sees about 500 packets, so only a peer that floods gets this far.
LIMIT = 2000


class Log(Generic[T]):
    def __init__(self) -> None:
        self._items: list[T] = []
        self._grown = asyncio.Event()

    def __len__(self) -> int:
        return len(self._items)

    @property
    def is_full(self) -> bool:
        return len(self._items) >= LIMIT

    def add(self, item: T) -> None:
        if not self.is_full:
            self._items.append(item)
            self._grown.set()

    def since(self, start: int) -> list[T]:
        return self._items[start:]

    async def at(self, index: int, timeout: float = PATIENCE) -> T | None:
        """Wait until there is an item at `index`. Return None if none comes in time."""
        with suppress(TimeoutError):
            async with asyncio.timeout(timeout):
                while index >= len(self._items) and not self.is_full:
                    self._grown.clear()
                    await self._grown.wait()
        if self.is_full:
            raise Failure("a few packets", "a thin stream", f"a flood of {LIMIT} or more")
        return self._items[index] if index < len(self._items) else None

    async def find(
        self, matches: Callable[[T], bool], start: int = 0, timeout: float = PATIENCE
    ) -> T | None:
        """Wait for the first item from `start` on that matches. Return None if none does."""
        deadline = time.monotonic() + timeout
        while (item := await self.at(start, deadline - time.monotonic())) is not None:
            if matches(item):
                return item
            start += 1
        return None
