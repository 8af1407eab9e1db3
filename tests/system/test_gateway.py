"""The gateway's limits and refusals, and the nginx setup of docs/browser.md, without a browser."""

import http.client
import json
import re
import secrets
import socket
import ssl
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest
from browsers import Site
from conftest import PATIENCE, run, wait_for
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

MANUAL = Path(__file__).parents[2] / "docs/browser.md"


def get(site, path):
    connection = http.client.HTTPConnection("127.0.0.1", site.port, timeout=PATIENCE)
    connection.request("GET", path)
    response = connection.getresponse()
    return response.status, response.headers, response.read().decode()


def dial(url, path, origin=None, forwarded=None, key=None, **options):
    headers = {"Cookie": f"noughts_key={key or secrets.token_hex(32)}"}
    headers |= {"X-Forwarded-For": forwarded} if forwarded else {}
    address = url.replace("http", "ws", 1) + path
    options = {"origin": origin or url, "additional_headers": headers, "proxy": None, **options}
    return connect(address, **options)


def play(url, name, room="", **options):
    query = f"name={name}&page=1&arrival=link" + (f"&room={room}" if room else "")
    return dial(url, f"/socket/play?{query}", **options)


def see(page, text):
    """Returns the next frame that has `text`, which must come within a bounded number of them."""
    for _ in range(200):
        if text in (frame := page.recv(PATIENCE)):
            return json.loads(frame)
    raise AssertionError(f"no {text!r}, and the last frame was {frame}")


def close_code(page):
    with pytest.raises(ConnectionClosed) as closed:
        see(page, "never sent")
    return closed.value.rcvd and closed.value.rcvd.code


def test_nothing_listens_for_tcp_without_the_flag(machine):
    def listens(server):
        return f"pid={server.popen.pid}," in run("ss --listening --tcp --processes")

    assert listens(Site(machine).server)
    plain = machine.server()
    plain.expect("keeping nothing")
    assert not listens(plain)


def test_a_page_has_a_policy_against_inline_script_and_a_key_that_scripts_cannot_read(machine):
    status, headers, _ = get(Site(machine), "/")
    policy = headers["Content-Security-Policy"]
    assert status == 200 and "script-src 'self';" in policy and "unsafe" not in policy
    assert "; HttpOnly; SameSite=Lax" in headers["Set-Cookie"]


@pytest.mark.parametrize("path", ["play?name=a&page=1&arrival=link", "board", "game/1"])
def test_a_foreign_origin_is_refused(machine, path):
    site = Site(machine)
    with dial(site.url, f"/socket/{path}") as own:
        see(own, "site")
    with pytest.raises(InvalidStatus, match="403"):
        dial(site.url, f"/socket/{path}", origin="http://elsewhere.invalid")


def test_a_message_that_is_too_long_or_senseless_or_one_of_a_flood_ends_its_socket(machine):
    site = Site(machine)
    escape = '{"do":"escape"}'
    with play(site.url, "fits") as page:
        page.send(escape.ljust(4096))
        see(page, '"handled":1')
    for name, messages, code in [
        ("long", [escape.ljust(4097)], 1008),
        ("senseless", ['{"do":"place","row":-1}'], 1007),
        ("binary", [b"\0"], 1003),
        ("flood", [escape] * 1000, 1008),
    ]:
        with play(site.url, name) as page:
            see(page, "Menu")
            with suppress(ConnectionClosed):
                for message in messages:
                    page.send(message)
            assert close_code(page) == code, name


def test_a_page_that_stops_reading_pauses_only_its_own_game_and_resumes_it(machine):
    site = Site(machine)
    bob = machine.client("bob", "--ui lines --room den")
    # With its queue full, the library reads nothing more, and so answers no ping.
    with play(site.url, "alice", "den", max_queue=1) as page:
        bob.expect("PAUSED")
        others = [machine.client(name, "--ui lines --bot random") for name in ("carol", "dave")]
        others[0].expect("MOVED O")
        page.send('{"do":"type","text":"back","enter":true}')
        see(page, "alice: back")
        bob.expect("RESUMED")


def choose(page, label):
    rows = see(page, f'"label":"{label}"')["view"]["rows"]
    index = [row["label"] for row in rows].index(label)
    page.send(json.dumps({"do": "choose", "row": {"index": index, "label": label}}))


def press(page, action):
    see(page, f'"action":"{action}"')
    page.send(json.dumps({"do": "press", "action": action}))


def test_an_announcement_reaches_a_player_who_is_setting_up_a_bot(machine):
    site = Site(machine)
    with play(site.url, "alice") as page:
        choose(page, "Play a bot")
        see(page, "No points are won or lost")
        site.admin("say Lunch")
        assert "No points are won or lost" in json.dumps(see(page, "Lunch"))


def test_an_entrant_is_not_taken_out_by_quitting_a_replay_or_by_a_stray_link(machine):
    site = Site(machine)
    site.admin("tournament create cup --rounds 2 --break 1h")
    bob = machine.client("bob", "--ui lines --room cup")
    key = secrets.token_hex(32)
    with play(site.url, "alice", "cup", key=key) as page:
        for _ in range(2):
            site.server.expect("entered tournament cup")
        site.admin("tournament start cup")
        bob.expect("TURN")
        bob.say("RESIGN")
        press(page, "Replay")
        see(page, '"action":"Save"')
        page.send('{"do":"press","action":"Quit"}')
        see(page, "Quit the tournament?")
        page.send('{"do":"press","action":"KeepPlaying"}')
        see(page, '"action":"Replay"')
        with play(site.url, "alice", "other", key=key) as second:
            assert see(second, "Withdraw from the tournament")["room"] == "cup"


def test_a_private_game_is_found_only_with_its_code_and_looking_takes_no_place(machine):
    site = Site(machine, "--max-players 2")
    x, o = machine.game("--ui lines --room den")
    game = next(line for line in x.seen if line.startswith("GAME ")).split()[1]

    def first_sight(path):
        with dial(site.url, path) as page:
            see(page, "site")
            return json.dumps(see(page, '"'))

    def check_game():
        assert "no such game" in first_sight(f"/socket/game/{game}")
        assert "no such game" in first_sight(f"/socket/game/{game}?room=other")
        assert "alice" in first_sight(f"/socket/game/{game}?room=DEN")

    check_game()
    assert "alice" not in first_sight("/socket/board")
    assert "alice" in first_sight("/socket/board?room=den")
    x.say("RESIGN")
    o.expect("WIN O")
    check_game()
    assert get(site, f"/game/{game}.sgf")[::2] == get(site, "/game/1.sgf")[::2]
    assert get(site, f"/game/{game}.sgf?room=den")[0] == 200
    with play(site.url, "carol") as page:
        assert "full" in see(page, "end")["end"]["text"]


def test_the_ladder_comes_in_spans_and_bad_ones_are_explained(machine):
    site = Site(machine)
    assert machine.bots(6, "--games 1").status() == 0
    whole = wait_for(lambda: (rows := json.loads(get(site, "/api/ladder")[2]))[5:] and rows)
    assert json.loads(get(site, "/api/ladder?offset=2&limit=3")[2]) == whole[2:5]
    for query, cause in [("limit=-1", "limit"), ("offset=100001", "100000")]:
        status, _, text = get(site, f"/api/ladder?{query}")
        assert status == 400 and cause in text


def test_a_forwarded_address_counts_only_from_a_named_proxy(machine):
    for flags, second in [("", "share your address"), ("--web-proxy 127.0.0.1", "Rank #")]:
        site = Site(machine, f"--max-per-address 1 {flags}")
        with play(site.url, "alice", forwarded="192.0.2.1") as alice:
            see(alice, "Rank #")
            with play(site.url, "bob", forwarded="192.0.2.2") as bob:
                see(bob, second)
            with play(site.url, "carol", forwarded="é, 192.0.2.1") as carol:
                see(carol, "share your address")
        site.crash()


def test_an_address_has_only_so_many_connections_and_idle_ones_are_closed(machine):
    site = Site(machine, "--max-per-address 1")
    with ExitStack() as stack:
        address = ("127.0.0.1", site.port)
        *idle, extra = [
            stack.enter_context(socket.create_connection(address, PATIENCE)) for _ in range(35)
        ]
        assert extra.recv(1) == b""
        idle[0].sendall(b"GET /api/ladder HTTP/1.1\r\nHost: x\r\n\r\n")
        assert idle[0].recv(12) == b"HTTP/1.1 200"
        assert idle[-1].recv(1) == b""
    assert get(site, "/")[0] == 200


def test_the_manual_s_nginx_setup_carries_a_game_over_tls(machine):
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    url, home = f"https://localhost:{port}", machine.home
    site = Site(machine, f"--web-url {url} --web-proxy 127.0.0.1")
    run(
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost"
        f" -addext subjectAltName=DNS:localhost -keyout {home}/key.pem -out {home}/cert.pem"
    )
    block = re.search(r"```nginx\n(.*?)```", MANUAL.read_text(), re.DOTALL)[1]
    for theirs, ours in [
        ("listen 443", f"listen 127.0.0.1:{port}"),
        ("127.0.0.1:8080", f"127.0.0.1:{site.port}"),
        ("/etc/ssl/noughts", str(home)),
    ]:
        assert theirs in block
        block = block.replace(theirs, ours)
    kinds = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
    folders = "".join(f"{kind}_temp_path {home}/{kind};" for kind in kinds)
    (home / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {home}/nginx.pid; error_log stderr notice;"
        f"events {{}} http {{ access_log off; {folders} {block} }}"
    )
    machine.start(f"nginx -e stderr -c {home}/nginx.conf").expect("using the")
    trust = ssl.create_default_context(cafile=home / "cert.pem")

    def from_elsewhere():
        with ExitStack() as stack:
            stream = stack.enter_context(socket.socket())
            stream.bind(("127.0.0.2", 0))
            if stream.connect_ex(("127.0.0.1", port)) == 0:
                stack.pop_all()
                return stream

    web = http.client.HTTPSConnection("localhost", port, context=trust, timeout=PATIENCE)
    web.sock = trust.wrap_socket(wait_for(from_elsewhere), server_hostname="localhost")
    web.request("GET", "/")
    assert web.getresponse().headers["Set-Cookie"].endswith("; Secure")
    bob = machine.client("bob", "--ui lines --room den")
    stream = from_elsewhere()
    with play(url, "alice", "den", forwarded="192.0.2.1", sock=stream, ssl=trust) as page:
        assert see(page, "site") == {"site": url}
        site.server.expect("alice joined from 127.0.0.2")
        bob.expect("YOU ")
        bob.say("RESIGN")
        see(page, "You won")
