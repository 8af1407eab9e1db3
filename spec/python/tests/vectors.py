"""Loads the specification's vectors."""

import json
from pathlib import Path

FOLDER = Path(__file__).parents[2] / "vectors"


def load(name):
    return json.loads((FOLDER / f"{name}.json").read_text(encoding="utf-8"))


def raw(entry, field="bytes"):
    return bytes.fromhex(entry[field])
