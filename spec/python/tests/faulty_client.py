"""The Python client with one fault planted in it: `faulty_client.py FAULT ARGUMENTS...`."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from noughts_client import __main__, connection, farewells, identity, narration, to_client
from noughts_client.connection import Connection
from noughts_client.plaintext import Type
from noughts_client.player import Player


def ignores_challenges():
    handle = Connection._handle
    Connection._handle = lambda self, frames: handle(
        self, [frame for frame in frames if frame.type is not Type.CHALLENGE]
    )


def accepts_replays():
    check = Connection._check

    def check_with_no_memory(self, packet):
        self._accepted.clear()
        return check(self, packet)

    Connection._check = check_with_no_memory


def pings_too_seldom():
    connection._PING_INTERVAL = 2.5


def dials_after_an_unknown_farewell():
    farewells.forbids_dialling = lambda reason: reason not in (b"", b"\x02", b"\x0d")


def stops_for_any_aborted():
    on_message = Player._on_message

    def stop_if_aborted(self, message):
        if isinstance(message, to_client.Aborted):
            self._leave(farewells.Quit())
        on_message(self, message)

    Player._on_message = stop_if_aborted


def prints_text_as_it_comes():
    narration._harmless = lambda text: text


def forgets_its_key():
    load = identity.load_or_create
    identity.load_or_create = lambda path: load(None)


def does_not_dial_after_shutdown():
    farewells.forbids_dialling = lambda reason: reason != b""


if __name__ == "__main__":
    globals()[sys.argv.pop(1)]()
    sys.exit(__main__.main())
