"""Real servers on a real PostgreSQL."""

import hashlib
import shutil
import signal
from pathlib import Path

import pytest
from clusters import PASSWORD, Node, Postgres, free_port
from conftest import run, wait_for

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.fixture
def postgres():
    with Postgres() as postgres:
        yield postgres


@pytest.fixture
def nodes(postgres, machine):
    return [Node(machine, postgres, "--turn-time 0") for _ in range(3)]


def seat(players):
    """Returns X and O."""
    return sorted(players, key=lambda player: player.expect("YOU "), reverse=True)


def play(players, cells, first_turn=0):
    for turn, cell in enumerate(cells.split(), first_turn):
        players[turn % 2].expect(f"GO {turn} ")
        players[turn % 2].say(f"MOVE {cell}")


def test_released_clients_meet_across_servers_and_resume_on_a_third(nodes, released):
    def start(name, node):
        return node.client(name, programs=released)

    clients = {start("alice", nodes[0]): "alice", start("bob", nodes[1]): "bob"}
    players = seat(clients)
    play(players, "0,0 1,0")
    players[0].expect("GO 2 ")
    nodes[0].kill()
    nodes[1].kill()
    again = [start(clients[player], nodes[2]) for player in players]
    play(again, "0,1 1,1 0,2", first_turn=2)
    again[0].expect("RATING 5 1")


def test_a_swiss_finishes_though_its_server_dies(nodes):
    nodes[0].admin("tournament create cup --rounds 3 --break 1s")
    for number, node in enumerate(nodes):
        node.machine.address = node.address
        node.machine.bots(2, f"--room cup --prefix b{number} --think 300ms")
    wait_for(lambda: len(nodes[1].listing("players")) == 6)
    nodes[2].admin("tournament start cup")
    nodes[0].process.expect(" over: ")
    nodes[0].kill()
    wait_for(lambda: "finished" in nodes[1].admin("tournament list"))
    games = nodes[2].admin("export games").splitlines()[1:]
    assert len(games) == 9 and all(",full," in game or ",line," in game for game in games), games


def test_a_rolling_upgrade_loses_no_game(nodes):
    players = seat([nodes[0].client("alice"), nodes[0].client("bob")])
    play(players, "0,0 1,0")
    players[0].expect("GO 2 ")
    for node in nodes:
        assert "is stopping" in node.admin("drain")
        assert node.process.status() == 0
        node.start()
    wait_for(lambda: [game["paused"] for game in nodes[0].listing("games")] == [False])
    for player, cell, turn in zip(players * 2, ["0,1", "1,1", "0,2"], range(2, 5), strict=False):
        player.say(f"MOVE {cell}")
        players[1 - turn % 2].expect(f"MOVED {'XO'[turn % 2]} {cell.replace(',', ' ')}")
    players[0].expect("RATING 5 1")
    assert "UNAVAILABLE" not in players[0].seen + players[1].seen


def test_games_pause_and_say_why_while_the_database_is_away(nodes, postgres):
    players = seat([nodes[0].client("alice"), nodes[1].client("bob")])
    play(players, "0,0 1,0")
    players[0].expect("GO 2 ")
    postgres.stop("immediate")
    for player in players:
        player.expect("NOTE The server has lost its database")
    postgres.start()
    play(players, "0,1 1,1 0,2", first_turn=2)
    players[0].expect("RATING 5 1")
    nodes[0].process.popen.send_signal(signal.SIGTERM)
    log = "\n".join(nodes[0].process.output())
    assert "cannot reach the database" in log or "the database has failed" in log
    assert PASSWORD not in log


def test_an_imported_folder_is_left_as_it_was_and_its_key_and_tournament_go_on(postgres, machine):
    folder = shutil.copytree(FIXTURES / "v2-evening", machine.home / "club")
    lone = machine.server(f"--data-dir {folder}")
    key = lone.expect("server key ")
    tool = f"noughts-admin --server {machine.address} --key {folder}/admin.key"
    exports = ["export ladder", "export games", "export standings cup", "bans"]
    before = [machine.start(f"{tool} {export}").output() for export in exports]
    command = f"noughts-server --database {postgres.url()} --import {folder}"
    assert "another server is using" in machine.start(command).output()[-1]
    lone.popen.terminate()
    lone.status()

    digest = hashlib.sha256((folder / "ladder.sqlite").read_bytes()).digest()
    assert machine.start(command).status() == 0
    assert hashlib.sha256((folder / "ladder.sqlite").read_bytes()).digest() == digest
    assert "has a ladder already" in machine.start(command).output()[-1]
    node = Node(machine, postgres)
    assert node.process.expect("server key ") == key
    node.process.expect("games waiting for their players: 1")
    assert [node.admin(export).split("\n") for export in exports] == before


def refusal(machine, url):
    server = machine.start(f"noughts-server 127.0.0.1 0 --database '{url}'")
    [sentence] = server.output()
    assert server.status() in (1, 2) and PASSWORD not in sentence
    return sentence


def test_each_mistake_in_the_url_gets_one_sentence_with_no_password(postgres, machine):
    url = postgres.url()
    postgres.sql(f"CREATE USER guest PASSWORD '{PASSWORD}'")
    postgres.sql("CREATE DATABASE old OWNER noughts ENCODING LATIN1 TEMPLATE template0")
    for wrong, words in [
        (postgres.url(free_port()), "cannot reach the database at 127.0.0.1 port"),
        (url.replace(PASSWORD, f"{PASSWORD}x"), "refuses this user and password"),
        (url.replace(f":{PASSWORD}", ""), "refuses this user and password"),
        (url.replace(PASSWORD, f"a@{PASSWORD}"), "@ is %40"),
        (url.replace("//noughts", "//guest"), "lacks a privilege"),
        (f"{url}2", 'database "noughts2" does not exist'),
        (url.rsplit("/", 1)[0] + "/old", "encoding is LATIN1"),
        (f"{url}?sslmode=require", "cannot set up TLS"),
        (f"{url}?sslmode=on", "has an sslmode other than"),
        (url.replace("postgres:", "mysql:"), "does not begin with postgres://"),
    ]:
        assert words in refusal(machine, wrong)
    usage = machine.start("noughts-server --help", NOUGHTS_DATABASE=url).output()
    assert PASSWORD not in "".join(usage)


def test_tls_follows_sslmode(postgres, machine):
    folder = postgres.folder
    new = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
    for name in ("root", "other"):
        run(f"{new} -subj /CN={name} -keyout {name}.key -out {name}.crt", cwd=folder)
    leaf = "-addext subjectAltName=DNS:localhost -addext basicConstraints=CA:FALSE"
    signed = "-CA root.crt -CAkey root.key -keyout data/server.key -out data/server.crt"
    run(f"{new} -subj /CN=database {leaf} {signed}", cwd=folder)
    postgres.give_to_owner(folder / "data/server.key")
    postgres.stop()
    postgres.start("-c ssl=on")

    def is_encrypted(url):
        server = machine.start(f"noughts-server 127.0.0.1 0 --database '{url}'")
        server.expect("listening on ")
        joined = "pg_stat_ssl JOIN pg_stat_activity USING (pid) WHERE usename = 'noughts'"
        [answer] = postgres.sql(f"SELECT DISTINCT ssl FROM {joined}")
        server.popen.terminate()
        wait_for(lambda: not postgres.sql(f"SELECT pid FROM {joined}"))
        return answer == "t"

    by_ip, by_name = postgres.url(), postgres.url().replace("127.0.0.1", "localhost")
    root, other = (f"sslrootcert={folder}/{name}.crt" for name in ("root", "other"))
    assert not is_encrypted(f"{by_ip}?sslmode=disable")
    for url in [
        by_ip,
        f"{by_ip}?sslmode=require",
        f"{by_ip}?sslmode=verify-ca&{root}",
        f"{by_name}?sslmode=verify-full&{root}",
    ]:
        assert is_encrypted(url)
    for url in [
        f"{by_ip}?sslmode=verify-full&{root}",
        f"{by_name}?sslmode=verify-ca&{other}",
        f"{by_name}?sslmode=require&{other}",
        f"{by_name}?sslmode=verify-full",
        f"{by_name}?sslrootcert=system&sslmode=require",
    ]:
        assert "cannot set up TLS" in refusal(machine, url)
