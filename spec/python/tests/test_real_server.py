"""Whole games against the reference server."""

import re
import signal

PATIENCE = "--patience", "120s"


def test_whole_games_at_20_percent_loss(reference, address, client):
    reference("noughts-bots", 1, *address, *PATIENCE)
    alice = client("alice", "--games", 3, "--loss", 20)

    games = set()
    for _ in range(3):
        games.add(alice.expect(r"^game (\d+)")[1])
        assert alice.expect(r"^over: .* \((.*)\)")[1] in ("line", "full")
    assert alice.wait() == 0
    assert len(games) == 3
    assert not any(re.match("refused: (occupied|out-of-range)", line) for line in alice.lines)


def test_a_killed_client_gets_its_game_back(reference, address, client, tmp_path):
    bob = reference(
        "noughts-client", "bob", *address, "--ui", "lines", "--key", tmp_path / "bob.key", *PATIENCE
    )
    flags = "--key", tmp_path / "alice.key", "--games", 1
    alice = client("alice", *flags)
    game = alice.expect(r"^game (\d+): size 3, you are (.)")
    assert bob.expect(r"^GAME (\d+)")[1] == game[1]
    mine = game[2]
    his = bob.expect(r"^YOU (.)")[1]

    def bob_plays(row, col):
        # A pause can refuse a move, and then GO comes again.
        while (line := bob.expect(rf"^(GO (\d+)|MOVED {his} {row} {col})"))[2]:
            bob.write(f"MOVE {row} {col} {line[2]}")

    # Bob then holds back his move, so the board cannot change while Alice is away.
    bob_plays(2, 2)
    top_row = f"{mine}{mine}." if mine == "X" else f"{mine}.."
    board = f"board {top_row}/.../..{his} {his} to move"
    alice.expect(re.escape(board))
    assert alice.kill() == -signal.SIGKILL

    alice = client("alice", *flags)
    assert alice.expect(r"^signed in.*")[0] == "signed in, back at a table"
    assert alice.expect(r"^game .*")[0] == game[0]
    assert alice.expect(r"^board \S+")[0] in board

    bob_plays(2, 1)
    if mine == "O":
        bob_plays(1, 1)
    assert alice.expect(r"^over: .*")[0] == f"over: {mine} wins (line)"
    assert alice.wait() == 0
    assert bob.expect(r"^(WIN|DRAW) .*")[0] == f"WIN {mine} line"


def test_a_name_is_refused_to_another_key(client):
    client("alice").expect("^signed in")
    other = client("alice")
    other.expect("^error: .*NameTaken")
    assert other.wait() == 1
