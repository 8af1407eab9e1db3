"""The checks of a server, for which the checker plays any number of clients."""

from noughts_client import to_client

from .. import shared
from ..audit import Audit
from ..checks import Check
from ..protocol import TAGS_FROM_SERVER
from ..runner import Runner
from . import absence, capabilities, handshake, lobby, refereeing, sign_in, table_talk, transport
from .trial import ServerTrial, find_route

CHECKS: list[Check[ServerTrial]] = [
    *handshake.CHECKS,
    *shared.CHECKS,
    *transport.CHECKS,
    *sign_in.CHECKS,
    *refereeing.CHECKS,
    *table_talk.CHECKS,
    *absence.CHECKS,
    *capabilities.CHECKS,
    *lobby.CHECKS,
]

# With the slow checks, this keeps to about 40 players, which even a small server allows.
_AT_ONCE = 8


def runner(host: str, port: int) -> Runner[ServerTrial]:
    route = find_route(host, port)
    audit = Audit(to_client.MESSAGES, TAGS_FROM_SERVER)
    return Runner(lambda: ServerTrial(audit, route), _AT_ONCE)
