"""The checks of a client, for which the checker plays the server. Each starts the client anew."""

import os

from noughts_client import to_server

from .. import shared
from ..audit import Audit
from ..checks import CannotRun, Check
from ..protocol import TAGS_FROM_CLIENT
from ..runner import Runner
from . import game, handshake, transport
from .trial import ClientTrial

CHECKS: list[Check[ClientTrial]] = [
    *handshake.CHECKS,
    *shared.CHECKS,
    *transport.CHECKS,
    *game.CHECKS,
]

# Each is a process, and a client with a large runtime is slow to start.
_AT_ONCE = 4


def runner(command: list[str]) -> Runner[ClientTrial]:
    if os.name != "posix":
        raise CannotRun("checking a client takes a Unix-like system, such as Linux or macOS.")
    audit = Audit(to_server.MESSAGES, TAGS_FROM_CLIENT)
    return Runner(lambda: ClientTrial(audit, command), _AT_ONCE)
