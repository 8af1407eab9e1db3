"""Three real servers and 200 players, through one fault after another.

ROUNDS sets how many. The faults take turns, and so do the servers.
"""

import json
import os
import random
import signal
import threading
import time
from collections import Counter

from clusters import Node, Postgres
from conftest import wait_for

ROUNDS = int(os.environ.get("ROUNDS", "8"))
PLAYERS = 200
THINK_TIME = 0.7


class Bot:
    """Plays at random through the line protocol, and remembers all that it is shown."""

    def __init__(self, client, seed):
        self.client, self.random = client, random.Random(seed)
        self.game, self.board, self.plan, self.moves = None, "", None, []
        # By game: the most moves that it has seen, and the line that ended it.
        self.seen, self.endings = {}, {}
        self.moves_seen, self.complaints = 0, []

    def step(self):
        while not self.client.lines.empty():
            line = self.client.lines.get()
            self.follow(line.split() if line is not None else ["ABORTED", "exited"])
        if self.plan and time.monotonic() > self.plan[0]:
            self.client.say(self.plan[1])
            self.plan = None

    def follow(self, words):
        match words:
            case ["GAME", game, *_]:
                self.game, self.moves, self.plan = int(game), [], None
            case ["MOVED", mark, row, col]:
                self.moves.append((mark, int(row), int(col)))
            case ["STATE", board]:
                self.board, before = board, self.seen.get(self.game, [])
                if self.moves[: len(before)] != before:
                    self.complaints.append(f"game {self.game}: {before} became {self.moves}")
                self.moves_seen += len(self.moves) - len(before)
                self.seen[self.game] = list(self.moves)
            case ["GO", turn, _]:
                cell = self.random.choice([at for at, it in enumerate(self.board) if it == "."])
                at = time.monotonic() + self.random.uniform(0, 2 * THINK_TIME)
                self.plan = at, f"MOVE {cell // 3} {cell % 3} {turn}"
            case ["WIN" | "DRAW", *_]:
                self.endings[self.game] = words
                self.plan = time.monotonic(), "FIND"
            case ["ABORTED", *_] | ["NOTE", "Time", "ran", "out,", *_]:
                self.complaints.append(f"game {self.game}: {words}")
            case ["RATING", *_] if self.game in self.endings:
                # A reconnect may have swallowed the first.
                self.plan = time.monotonic(), "FIND"


def kill(node, _):
    node.kill()
    time.sleep(4)
    node.start()


def stop(node, _):
    node.process.popen.send_signal(signal.SIGSTOP)
    time.sleep(10)
    node.process.popen.send_signal(signal.SIGCONT)


def cut(node, _):
    node.cable.is_whole.clear()
    time.sleep(6)
    node.cable.is_whole.set()


def restart_database(_, postgres):
    postgres.stop(random.choice(["fast", "immediate"]))
    time.sleep(random.choice([0, 4]))
    postgres.start()


def await_play(bots):
    """Until all but a few, who may be between opponents, have seen another move."""
    before = [bot.moves_seen for bot in bots]
    wait_for(lambda: sum(a.moves_seen == b for a, b in zip(bots, before, strict=True)) < 3)


def test_no_seen_move_is_lost_no_game_forks_or_counts_twice_and_all_rank_alike(machine):
    with Postgres() as postgres:
        nodes = [Node(machine, postgres) for _ in range(3)]
        serving = "SELECT count(*) FROM noughts.servers WHERE standing = 'serving'"
        wait_for(lambda: postgres.sql(serving) == ["3"])
        flags = "--ui lines --patience 30"
        bots = [Bot(nodes[at % 3].client(f"bot{at}", flags), at) for at in range(PLAYERS)]
        is_over = threading.Event()

        def keep_playing():
            while not is_over.wait(0.02):
                for bot in bots:
                    bot.step()

        player = threading.Thread(target=keep_playing, daemon=True)
        player.start()
        for number in range(ROUNDS):
            await_play(bots)
            [kill, stop, cut, restart_database][number % 4](nodes[number % 3], postgres)
        await_play(bots)
        is_over.set()
        player.join()

        assert [complaint for bot in bots for complaint in bot.complaints] == []
        played = {game["id"] for game in games_of(nodes[0])}
        for bot in bots:
            bot.client.say("QUIT")
        wait_for(lambda: nodes[0].listing("status")["games"] == 0)
        games = {game["id"]: game for game in games_of(nodes[1])}
        check_games(bots, games, played)
        check_ladder(postgres, games)
        wait_for(lambda: len({node.admin("export ladder") for node in nodes}) == 1)
        moves = sum(len(game["moves"]) for game in games.values())
        print(f"{ROUNDS} rounds, {len(games)} games, {moves} moves")


def games_of(node):
    return json.loads(node.admin("export games --format json"))


def check_games(bots, games, ended_before_quitting):
    for bot in bots:
        for number, seen in bot.seen.items():
            moves = [(it["mark"], it["row"], it["col"]) for it in games[number]["moves"]]
            assert moves[: len(seen)] == seen, f"game {number}"
        for number, words in bot.endings.items():
            assert games[number]["result"]["winner"] == (words[1] if words[0] == "WIN" else None)
    reasons = Counter(games[number]["result"]["reason"] for number in ended_before_quitting)
    assert set(reasons) == {"line", "full"}, "somebody was charged for a fault"


def check_ladder(postgres, games):
    assert postgres.sql("SELECT sum(wins + draws + losses) FROM noughts.players") == [
        str(2 * len(games))
    ]
    sums = "SELECT sum(change) FROM noughts.seats WHERE seats.folded = players.folded"
    assert postgres.sql(f"SELECT name FROM noughts.players WHERE points <> ({sums})") == []
