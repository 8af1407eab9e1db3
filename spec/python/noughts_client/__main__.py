"""The command line, and the loop that joins the player to the sockets and the clock."""

import argparse
import io
import signal
import sys
import time
from collections.abc import Callable
from pathlib import Path
from threading import Event

from . import identity
from .link import Link
from .player import Player, Settings
from .udp import Udp

_TICK = 0.01
_MAX_NAME_BYTES = 128


def main() -> int:
    args = _parser().parse_args()
    try:
        static = identity.load_or_create(args.key)
    except (OSError, ValueError) as error:
        return _fail(f"cannot use the key file {args.key}: {error}")
    try:
        udp = Udp(args.host, args.port, args.loss / 100)
    except (OSError, ValueError) as error:
        return _fail(f"cannot reach {args.host}: {error}")

    if isinstance(sys.stdout, io.TextIOWrapper):
        # A name in a script that the locale lacks must not raise.
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)
    interrupted = Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: interrupted.set())

    link = Link(static, args.server_key)
    settings = Settings(args.name, args.games, args.size, args.room, args.patience)
    player = Player(link, settings, print, time.monotonic())
    while not player.done:
        for datagram, route in link.poll(time.monotonic()):
            udp.send(datagram, route)
        for datagram, route in udp.receive(_TICK):
            player.receive(datagram, route, time.monotonic())
        player.tick(time.monotonic())
        if interrupted.is_set():
            player.step_away()
    return _fail(player.failure) if player.failure else 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m noughts_client", description="Plays Noughts, first empty cell first."
    )
    add = parser.add_argument
    add("name", metavar="NAME", type=_name)
    add("host", metavar="HOST")
    add("port", metavar="PORT", type=_between(1, 65535))
    add("--key", metavar="FILE", type=Path, help="your identity, made on first use")
    add("--games", metavar="N", type=_between(1, 10**9), help="quit after this many games")
    add("--size", metavar="N", type=_between(3, 32), help="rows and columns")
    add("--room", metavar="CODE", type=_name, help="play only with those who give this code")
    add("--server-key", metavar="HEX", type=identity.parse_key, help="refuse any other server")
    add(
        "--patience",
        metavar="SECONDS",
        type=_between(1, 10**9),
        default=Settings.patience,
        help="how long to try without a server (default: %(default)g)",
    )
    add(
        "--loss",
        metavar="PERCENT",
        type=_between(0, 100),
        default=0,
        help="drop this share of datagrams each way",
    )
    return parser


def _name(text: str) -> str:
    if len(text.encode()) > _MAX_NAME_BYTES:
        raise argparse.ArgumentTypeError(f"must fit in {_MAX_NAME_BYTES} bytes")
    return text


def _between(least: int, most: int) -> Callable[[str], int]:
    def integer(text: str) -> int:
        if not least <= int(text) <= most:
            raise argparse.ArgumentTypeError(f"must be {least} to {most}")
        return int(text)

    return integer


def _fail(why: str) -> int:
    print(f"error: {why}", file=sys.stderr)
    return 1


if __name__ == "__main__":
    sys.exit(main())
