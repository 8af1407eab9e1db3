"""The static key, kept in a file as hex."""

import os
import secrets
from pathlib import Path

from .noise import KEY_SIZE


def parse_key(text: str) -> bytes:
    key = bytes.fromhex(text)
    if len(key) != KEY_SIZE:
        raise ValueError(f"a key has {2 * KEY_SIZE} hex digits")
    return key


def load_or_create(path: Path | None) -> bytes:
    """Return the key in the file, making it if need be. With no file the key is not kept."""
    key = secrets.token_bytes(KEY_SIZE)
    if path is None:
        return key
    try:
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    except FileExistsError:
        return parse_key(path.read_text())
    with os.fdopen(descriptor, "w") as file:
        file.write(key.hex() + "\n")
    return key
