"""The command line."""

import argparse
import asyncio
import io
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import closing
from fnmatch import fnmatchcase
from typing import TypeVar

from . import client, report, server
from .checks import CannotRun, Check, Result
from .runner import Runner
from .trial import Trial

T = TypeVar("T", bound=Trial)

_EXAMPLES = """examples:
  noughts-check server 127.0.0.1 5555
  noughts-check server 127.0.0.1 5555 --only 'cookie-*,draw'
  noughts-check client -- ./my-bot {name} {host} {port}

The exit status is 0 if no check failed, 1 if one did or none could run, and 2 for bad usage.
"""


def main() -> int:
    parser = _parser()
    args = parser.parse_args()
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A name in a script that the locale lacks must not raise.
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)
    try:
        if args.side == "server":
            server_checks = _select(server.CHECKS, args.only, parser)
            return _run(server.runner(args.host, args.port), server_checks, args.json)
        if not any("{port}" in word for word in args.command):
            parser.error("COMMAND needs {port}, or the client cannot find the checker")
        client_checks = _select(client.CHECKS, args.only, parser)
        return _run(client.runner(args.command), client_checks, args.json)
    except CannotRun as error:
        print(f"noughts-check: {report.harmless(str(error))}", file=sys.stderr)
    except (KeyboardInterrupt, asyncio.CancelledError):
        print("noughts-check: stopped before the end.", file=sys.stderr)
    except BrokenPipeError:
        # The reader has gone, as `head` does. Python would complain again when it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 1


def _run(runner: Runner[T], checks: Sequence[Check[T]], wants_json: bool) -> int:
    results: list[Result] = []

    def show(result: Result) -> None:
        results.append(result)
        if not wants_json:
            print(report.lines(result))

    # The default loop on Windows cannot watch a plain socket.
    with closing(asyncio.SelectorEventLoop()) as loop:
        task = loop.create_task(runner.run(checks, show))
        # Cancelling lets each check end the client that it started.
        for name in ("SIGINT", "SIGTERM", "SIGHUP"):
            number = getattr(signal, name, None)
            if number and signal.getsignal(number) is not signal.SIG_IGN:
                signal.signal(number, lambda *_: loop.call_soon_threadsafe(task.cancel))
        loop.run_until_complete(task)
    print(report.as_json(results) if wants_json else report.summary(results))
    return 0 if report.has_passed(results) else 1


def _select(
    checks: Sequence[Check[T]], only: list[str], parser: argparse.ArgumentParser
) -> list[Check[T]]:
    patterns = [pattern for option in only for pattern in option.split(",")] or ["*"]
    for pattern in patterns:
        if not any(fnmatchcase(check.name, pattern) for check in checks):
            parser.error(f"no check is called {pattern!r}")
    return [check for check in checks if any(fnmatchcase(check.name, p) for p in patterns)]


def _parser() -> argparse.ArgumentParser:
    options = argparse.ArgumentParser(add_help=False)
    options.add_argument(
        "--only",
        metavar="NAMES",
        action="append",
        default=[],
        help="run only these checks; separate names with commas, and use * for any text",
    )
    options.add_argument("--json", action="store_true", help="print one JSON object at the end")

    parser = argparse.ArgumentParser(
        prog="noughts-check",
        description="Checks a Noughts server or client against the specification.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    sides = parser.add_subparsers(dest="side", required=True)
    of_server = sides.add_parser("server", parents=[options], help="play clients against a server")
    of_server.add_argument("host", metavar="HOST", help="the server's name or address")
    of_server.add_argument("port", metavar="PORT", type=_port, help="its UDP port")
    of_client = sides.add_parser(
        "client",
        parents=[options],
        help="play the server to a client",
        usage="%(prog)s [-h] [--only NAMES] [--json] -- COMMAND...",
    )
    of_client.add_argument(
        "command",
        metavar="COMMAND",
        nargs="+",
        help="starts a client that plays by itself; {host}, {port}, {name} and {server_key} "
        "are filled in",
    )
    return parser


def _port(text: str) -> int:
    if not (text.isdecimal() and 1 <= int(text) <= 65535):
        raise argparse.ArgumentTypeError("must be 1 to 65535")
    return int(text)


if __name__ == "__main__":
    sys.exit(main())
