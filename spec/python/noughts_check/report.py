"""Results as text or as JSON. Whatever the peer said reaches the terminal only through here."""

import json
from collections import Counter

from .checks import Result, Status

_LONGEST_DETAIL = 600


def harmless(text: str) -> str:
    """Write control characters as escapes, and cut text that would fill the screen."""
    if len(text) > _LONGEST_DETAIL:
        text = text[:_LONGEST_DETAIL] + " ..."
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def lines(result: Result) -> str:
    line = f"{result.status}  {result.section:<11}  {result.name:<22}  {result.rule}"
    if result.status is Status.SKIP:
        return f"{line} ({harmless(result.details['reason'])})"
    details = [f"      {key + ':':<9} {harmless(text)}" for key, text in result.details.items()]
    return "\n".join([line, *details])


def summary(results: list[Result]) -> str:
    counts = Counter(result.status for result in results)
    return (
        f"{counts[Status.PASS]} passed, {counts[Status.FAIL]} failed, "
        f"{counts[Status.WARN]} warned, {counts[Status.SKIP]} skipped"
    )


def as_json(results: list[Result]) -> str:
    checks = [
        {"status": each.status, "section": each.section, "name": each.name, "rule": each.rule}
        | {key: harmless(text) for key, text in each.details.items()}
        for each in results
    ]
    return json.dumps({"passed": has_passed(results), "checks": checks}, indent=2)


def has_passed(results: list[Result]) -> bool:
    return all(result.status is not Status.FAIL for result in results)
