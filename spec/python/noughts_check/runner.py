"""Runs checks side by side, and turns the way that each one ends into a result."""

import asyncio
import time
from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from .checks import Check, Failure, Result, Skip, Stage, Status
from .trial import Trial

T = TypeVar("T", bound=Trial)

# Longer than the slowest check, which waits out the 60 s of silence that close a connection.
_TIME_LIMIT = 90.0
_MOST_TRIES = 3
_STALL = 0.5


class Runner(Generic[T]):
    def __init__(self, new_trial: Callable[[], T], at_once: int) -> None:
        self._new_trial = new_trial
        self._turns = asyncio.Semaphore(at_once)
        self._stalls = 0

    async def run(self, checks: Sequence[Check[T]], show: Callable[[Result], None]) -> None:
        """Show every result, in an order that is the same in each run. May raise CannotRun."""
        trial = self._new_trial()
        with trial.cleanup:
            await trial.reach_peer()

        ordered = sorted(checks, key=lambda check: check.stage)
        watch = asyncio.create_task(self._count_stalls())
        try:
            await self._run_together([c for c in ordered if c.stage is not Stage.LAST], show)
            await self._run_together([c for c in ordered if c.stage is Stage.LAST], show)
        finally:
            watch.cancel()

    async def _run_together(self, checks: list[Check[T]], show: Callable[[Result], None]) -> None:
        tasks = [asyncio.create_task(self._take_turn(check)) for check in checks]
        try:
            for task in tasks:
                show(await task)
        finally:
            # After Ctrl-C, each check still has to end the process that it started.
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    async def _take_turn(self, check: Check[T]) -> Result:
        if check.stage is Stage.SLOW:
            return await self._judge(check)
        async with self._turns:
            return await self._judge(check)

    async def _judge(self, check: Check[T]) -> Result:
        """Run a check, and run it again if it failed while either side was held up.

        A machine that freezes for 2 s makes a correct server pause the game that is being checked.
        A failure with no such excuse stands, so a fault that shows only sometimes is not hidden.
        """
        for _ in range(_MOST_TRIES):
            stalls_before = self._stalls
            trial = self._new_trial()
            status, details = await _try_once(check, trial)
            if status in (Status.PASS, Status.SKIP):
                break
            # A stall that has only just ended is not counted until the watch has had its turn.
            await asyncio.sleep(0.1)
            if self._stalls == stalls_before and not trial.peer_was_held_up:
                break
        return Result(status, check.name, check.section, check.rule, details)

    async def _count_stalls(self) -> None:
        while True:
            before = time.monotonic()
            await asyncio.sleep(0.1)
            if time.monotonic() - before > _STALL:
                self._stalls += 1


async def _try_once(check: Check[T], trial: T) -> tuple[Status, dict[str, str]]:
    with trial.cleanup:
        try:
            async with asyncio.timeout(_TIME_LIMIT):
                await check.run(trial)
        except Skip as skip:
            return Status.SKIP, {"reason": str(skip)}
        except Failure as raised:
            failure = raised
        except TimeoutError:
            failure = Failure("this check's packets", f"an end in {_TIME_LIMIT:g} s", "no end")
        except Exception as error:
            # One surprise, such as running out of sockets, must not cost the other results.
            failure = Failure("this check's packets", "a verdict", f"a checker error: {error!r}")
        else:
            return Status.PASS, {}
        details = {"sent": failure.sent, "expected": failure.expected, "got": failure.got}
        return Status.FAIL if check.is_required else Status.WARN, details | trial.describe_peer()
