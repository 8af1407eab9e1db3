"""What a check is, and the ways in which one can end."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from enum import IntEnum, StrEnum
from typing import Generic, TypeVar

T = TypeVar("T")
T_contra = TypeVar("T_contra", contravariant=True)

# Seconds to wait for something that is due at once. It is long so that a busy machine only
# makes a run slower: a check that passes never waits it out.
PATIENCE = 10.0


class Failure(Exception):
    """The peer broke the rule."""

    def __init__(self, sent: str, expected: str, got: str) -> None:
        super().__init__(f"sent {sent}, expected {expected}, got {got}")
        self.sent = sent
        self.expected = expected
        self.got = got


class Skip(Exception):
    """The rule does not apply to this peer. The argument says why."""


class CannotRun(Exception):
    """No check can run. The argument is one sentence for the user."""


class Stage(IntEnum):
    """When a check runs, and the order of the report."""

    # Takes turns with the others, a few at a time.
    QUICK = 0
    # Waits for one of the peer's timers, so it starts at once and runs beside the rest.
    SLOW = 1
    # Judges the traffic of the whole run, so it starts when the others have ended.
    LAST = 2


@dataclass(frozen=True)
class Check(Generic[T_contra]):
    name: str
    section: str
    rule: str
    is_required: bool
    stage: Stage
    run: Callable[[T_contra], Awaitable[None]]


Body = Callable[[T], Awaitable[None]]


class Checklist(list[Check[T]]):
    """Collects one module's checks. Each is named after its function, with hyphens."""

    def must(
        self, section: str, rule: str, stage: Stage = Stage.QUICK
    ) -> Callable[[Body[T]], Body[T]]:
        """Add a check that fails the run if its rule is broken."""
        return self._adder(section, rule, True, stage)

    def should(
        self, section: str, rule: str, stage: Stage = Stage.QUICK
    ) -> Callable[[Body[T]], Body[T]]:
        """Add a check that only warns."""
        return self._adder(section, rule, False, stage)

    def _adder(
        self, section: str, rule: str, is_required: bool, stage: Stage
    ) -> Callable[[Body[T]], Body[T]]:
        def add(body: Body[T]) -> Body[T]:
            name = body.__name__.replace("_", "-")
            self.append(Check(name, section, rule, is_required, stage, body))
            return body

        return add


class Status(StrEnum):
    PASS = "PASS"
    FAIL = "FAIL"
    WARN = "WARN"
    SKIP = "SKIP"


@dataclass(frozen=True)
class Result:
    status: Status
    name: str
    section: str
    rule: str
    # `sent`, `expected` and `got` after FAIL or WARN, and `reason` after SKIP.
    details: dict[str, str]
