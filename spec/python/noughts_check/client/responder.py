"""The server's steps of the key exchange (transport.md, section 3)."""

from copy import copy
from dataclasses import dataclass

from noughts_client import noise, packets

from ..connection import Keys


@dataclass(frozen=True)
class Finished:
    client_key: bytes
    keys: Keys


class Responder:
    def __init__(self, id: int, client_ephemeral: bytes, static: bytes, ephemeral: bytes) -> None:
        """Make `welcome`, the body of that packet. Raises Malformed for a key of low order."""
        self._ephemeral = ephemeral
        self._state = state = noise.SymmetricState()
        state.mix_hash(packets.MAGIC + packets.VERSION.to_bytes(2) + id.to_bytes(8))
        state.mix_hash(client_ephemeral)
        state.mix_hash(b"")

        self.welcome = noise.public_key(ephemeral)
        state.mix_hash(self.welcome)
        state.mix_key(noise.dh(ephemeral, client_ephemeral))
        self.welcome += state.encrypt_and_hash(noise.public_key(static))
        state.mix_key(noise.dh(static, client_ephemeral))
        self.welcome += state.encrypt_and_hash(b"")

    def finish(self, body: bytes) -> Finished:
        """Raises Malformed unless this is the body of an authentic Finish."""
        state = copy(self._state)
        client_key = state.decrypt_and_hash(body[:48])
        state.mix_key(noise.dh(self._ephemeral, client_key))
        state.decrypt_and_hash(body[48:])
        from_client, from_server = state.split()
        return Finished(client_key, Keys(sending=from_server, receiving=from_client))
