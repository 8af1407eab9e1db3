"""What a check of a server starts from: sockets, connections, players and games."""

import secrets
import socket
from contextlib import suppress
from dataclasses import dataclass, replace

from noughts_client import farewells, noise, to_client, to_server
from noughts_client.board import Cell, Variant
from noughts_client.packets import Kind

from .. import describe
from ..audit import Audit
from ..checks import CannotRun, Failure, Skip
from ..connection import Connection
from ..position import CLASSIC
from ..protocol import Capability
from ..trial import Trial, fresh_name
from ..udp import Address, Socket
from .dial import Dial
from .player import Identity, Player
from .table import Table


@dataclass(frozen=True)
class Path:
    local: Address
    server: Address


@dataclass(frozen=True)
class Route:
    """The ways to the server. The first is in use, and one that gets no answer is removed."""

    paths: list[Path]
    label: str


def find_route(host: str, port: int) -> Route:
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_DGRAM)
    except (OSError, ValueError):
        raise CannotRun(f"cannot find the address of {host}.") from None
    paths = []
    for family, kind, _, _, server in found:
        try:
            with socket.socket(family, kind) as probe:
                # This sends nothing. It makes the system choose the address to send from.
                probe.connect(server)
                own_host, _, *rest = probe.getsockname()
        except OSError:
            continue
        paths.append(Path((own_host, 0, *rest), server))
    if not paths:
        raise CannotRun(f"this machine has no route to {host}.")
    return Route(paths, f"{host} port {port}")


class ServerTrial(Trial):
    harmless_message = to_server.MESSAGES.encode(to_server.Find())

    def __init__(self, audit: Audit, route: Route) -> None:
        super().__init__(audit)
        self._route = route

    @property
    def server(self) -> Address:
        return self._route.paths[0].server

    async def reach_peer(self) -> None:
        # A name such as `localhost` often has one address that answers and one that does not.
        while not await self._is_answering():
            del self._route.paths[0]
            if not self._route.paths:
                raise CannotRun(f"nothing answers a Hello at {self._route.label}.")
        # If sign-in is broken, that is for the checks to report.
        with suppress(Failure):
            if (await self.sign_in()).welcome.tournament:
                raise CannotRun("the server is running a tournament, which the checks would enter.")

    async def open(self) -> Connection:
        # Find does nothing for a player who is waiting, which makes it the harmless message.
        self._opened = await self.wait_in_room(Identity(room=fresh_name()))
        await self._opened.connection.settle()
        return self._opened.connection

    def provoke_message(self) -> None:
        self._opened.send(to_server.Sync())

    async def play_sample(self) -> None:
        # Never ready, so this leaves nothing on the server, however many checks ask for it.
        player = await self.sign_in()
        player.connection.withhold_acknowledgements()
        start = len(player.connection.arrivals)
        player.send(to_server.Top(), to_server.Move(2**40, 300, Cell(0, 0)))
        await player.expect_list(to_client.TopRow, to_client.TopEnd)
        await player.expect(to_client.MoveRefused)
        await player.connection.arrivals.at(start + 6)

    def new_socket(self) -> Socket:
        return self.bind(self._route.paths[0].local)

    def dial(self, key: bytes | None = None, socket: Socket | None = None) -> Dial:
        key = key or secrets.token_bytes(noise.KEY_SIZE)
        return Dial(self, socket or self.new_socket(), self.server, key)

    async def connect(self, identity: Identity | None = None) -> Player:
        """Return a player who has a connection, and has not sent SignIn."""
        identity = identity or Identity()
        dial = self.dial(identity.key)
        player = Player(await dial.become_live(await dial.become_pending()), identity)
        # Quit frees the name, the room and any table at once.
        self.cleanup.callback(player.leave, farewells.Quit())
        return player

    async def send_sign_in(self, identity: Identity) -> Player:
        player = await self.connect(identity)
        player.send(identity.sign_in())
        return player

    async def sign_in(self, identity: Identity | None = None, *, seated: bool = False) -> Player:
        player = await self.send_sign_in(identity or Identity())
        await player.expect_welcome(seated=seated)
        return player

    async def sign_in_with(self, capability: Capability) -> Player:
        """Sign in, or skip the check if the server lacks the capability."""
        player = await self.sign_in(Identity(capabilities=capability))
        if not player.welcome.capabilities & capability:
            raise Skip(f"the server does not offer {describe.message(capability)}")
        return player

    async def wait_in_room(self, identity: Identity) -> Player:
        player = await self.sign_in(replace(identity, ready=True))
        await player.expect(to_client.Waiting)
        return player

    async def start_game(self, variant: Variant = CLASSIC, capabilities: int = 0) -> Table:
        """Fill a new private room."""
        room = fresh_name()
        players = []
        for _ in range(variant.players):
            identity = Identity(room=room, capabilities=capabilities, **vars(variant))
            players.append(await self.wait_in_room(identity))
        table = Table(variant)
        await table.expect_start(players)
        return table

    async def _is_answering(self) -> bool:
        dial = self.dial()
        try:
            await dial.ask(dial.hello().encode(), "a Hello", *Kind)
        except Failure:
            return dial.socket.last_unreadable is not None
        return True
