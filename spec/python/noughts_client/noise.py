"""The initiator's steps of Noise_XX_25519_ChaChaPoly_SHA256, with empty payloads.

The Noise packages on PyPI are unmaintained, so the steps are spelt out over `cryptography`.
"""

import hashlib
from dataclasses import dataclass

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from .errors import Malformed

KEY_SIZE = 32

# Exactly one hash long, so Noise uses it unhashed and unpadded.
_PROTOCOL = b"Noise_XX_25519_ChaChaPoly_SHA256"


@dataclass(frozen=True)
class Agreement:
    server_key: bytes
    message_3: bytes
    sending_key: bytes
    receiving_key: bytes


def nonce(number: int) -> bytes:
    return bytes(4) + number.to_bytes(8, "little")


def public_key(secret: bytes) -> bytes:
    return X25519PrivateKey.from_private_bytes(secret).public_key().public_bytes_raw()


def agree(prologue: bytes, static: bytes, ephemeral: bytes, message_2: bytes) -> Agreement:
    """Run the whole exchange from the start, so that a forged message 2 spoils no state."""
    state = SymmetricState()
    state.mix_hash(prologue)
    state.mix_hash(public_key(ephemeral))
    # Message 1 has no key yet, but its empty payload is still hashed.
    state.mix_hash(b"")

    server_ephemeral, sealed_key, payload = message_2[:32], message_2[32:80], message_2[80:]
    state.mix_hash(server_ephemeral)
    state.mix_key(dh(ephemeral, server_ephemeral))
    server_key = state.decrypt_and_hash(sealed_key)
    state.mix_key(dh(ephemeral, server_key))
    state.decrypt_and_hash(payload)

    message_3 = state.encrypt_and_hash(public_key(static))
    state.mix_key(dh(static, server_ephemeral))
    message_3 += state.encrypt_and_hash(b"")
    return Agreement(server_key, message_3, *state.split())


def dh(secret: bytes, public: bytes) -> bytes:
    try:
        peer = X25519PublicKey.from_public_bytes(public)
        return X25519PrivateKey.from_private_bytes(secret).exchange(peer)
    except ValueError:
        raise Malformed("a key of low order") from None


class SymmetricState:
    """The hash and keys that either side keeps during the exchange."""

    def __init__(self) -> None:
        self._hash = self._chaining_key = _PROTOCOL
        self._key = b""
        self._count = 0

    def mix_hash(self, data: bytes) -> None:
        self._hash = hashlib.sha256(self._hash + data).digest()

    def mix_key(self, material: bytes) -> None:
        self._chaining_key, self._key = self._derive(material)
        self._count = 0

    def encrypt_and_hash(self, plaintext: bytes) -> bytes:
        ciphertext = ChaCha20Poly1305(self._key).encrypt(self._nonce(), plaintext, self._hash)
        self.mix_hash(ciphertext)
        return ciphertext

    def decrypt_and_hash(self, ciphertext: bytes) -> bytes:
        try:
            plaintext = ChaCha20Poly1305(self._key).decrypt(self._nonce(), ciphertext, self._hash)
        except InvalidTag:
            raise Malformed("wrong tag") from None
        self.mix_hash(ciphertext)
        return plaintext

    def split(self) -> tuple[bytes, bytes]:
        return self._derive(b"")

    def _nonce(self) -> bytes:
        self._count += 1
        return nonce(self._count - 1)

    def _derive(self, material: bytes) -> tuple[bytes, bytes]:
        keys = HKDF(SHA256(), 2 * KEY_SIZE, self._chaining_key, b"").derive(material)
        return keys[:KEY_SIZE], keys[KEY_SIZE:]
