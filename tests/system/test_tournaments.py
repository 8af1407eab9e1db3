"""A real Gomocup engine, the example bot, and a large field."""

import json
import os
import sys
from pathlib import Path

EXAMPLE = Path(__file__).parents[2] / "examples/bot.py"


def test_a_real_engine_plays_a_round_robin_to_the_end(machine):
    report = machine.home / "report.json"
    flags = "--tournament --format round-robin --size 15 --win 5 --max-entrants 3 --opening 2"
    server = machine.server(f"{flags} --turn-time 2s --seed 1 --report {report}")
    engine = machine.client("figrid", f"--engine {os.environ['NOUGHTS_ENGINE']}")
    bots = machine.start(f"noughts-bots 2 {machine.address}")
    engine.expect("TOURNAMENT ", patience=600)
    assert [process.status() for process in (engine, bots, server)] == [0, 0, 0]
    result = json.loads(report.read_text())
    assert (result["removed"], len(result["games"])) == (0, 6)


def test_the_example_bot_plays_a_knockout(machine):
    server = machine.server("--tournament --max-entrants 4 --turn-time 20")
    mine = machine.client("mybot", f"--exec '{sys.executable} {EXAMPLE}'")
    machine.start(f"noughts-bots 3 {machine.address}")
    assert mine.expect("TOURNAMENT ") in ("won", "lost")
    assert (mine.status(), server.status()) == (0, 0)


def test_a_knockout_of_a_thousand_bots_finishes(machine):
    server = machine.server("--tournament --max-entrants 1000 --turn-time 20 --signup-time 300")
    bots = machine.start(f"noughts-bots 1000 {machine.address}")
    assert (bots.status(), server.status()) == (0, 0)
    server.expect("round 1: 1000 entrants")
    assert server.expect("[").endswith(",0]")
