"""The pages, in a real browser."""

import re
import shutil

import pytest
from browsers import LAPTOP, PHONE, PROJECTOR, Site, Visitor
from clusters import Node, Postgres
from playwright.sync_api import expect, sync_playwright

PATIENT = "--ui lines --patience 60"


@pytest.fixture(scope="module")
def chromium():
    with sync_playwright() as playwright:
        program = shutil.which("chromium")
        assert program, "install chromium"
        browser = playwright.chromium.launch(executable_path=program)
        yield browser
        browser.close()


@pytest.fixture
def visit(chromium, machine):
    """Opens a page in a new browser, or in that of `beside`. No console may have an error."""
    visitors = []

    def visit(url, device=PHONE, beside=None):
        visitors.append(Visitor(beside.context if beside else chromium.new_context(**device), url))
        return visitors[-1]

    yield visit
    for visitor in visitors:
        visitor.context.close()
    assert [error for visitor in visitors for error in visitor.errors] == []


def second_to_move(machine, name, flags):
    """Starts an opponent, who plays 2 2 if they are X. Returns them and their mark."""
    client = machine.client(name, flags)
    mark = client.expect("YOU ")
    if mark == "X":
        client.expect("GO 0")
        client.say("MOVE 2 2")
    return client, mark


def reply(client, row, col):
    client.expect("GO ")
    client.say(f"MOVE {row} {col}")


def test_a_phone_plays_a_udp_client_through_a_reload_and_a_crash(machine, visit):
    site = Site(machine)
    phone = visit(site.url).sign_in("alice")
    phone.press("Tic-tac-toe")
    bob, bobs_mark = second_to_move(machine, "bob", PATIENT)
    mark = "O" if bobs_mark == "X" else "X"
    phone.await_turn()
    phone.cell(0, 0).tap()
    reply(bob, 1, 0)
    phone.page.get_by_label("Type to chat").fill("good luck")
    phone.press("Send")
    bob.expect("good luck")
    expect(phone.page.get_by_label("Type to chat")).to_have_value("")
    bob.say("CHAT you too")
    phone.see("bob: you too")

    phone.page.reload()
    phone.see("bob: you too")
    phone.see_mark(bobs_mark, 1, 0)
    phone.move(0, 1)
    bob.expect(f"MOVED {mark} 0 1")

    site.crash()
    phone.see("No connection to the server")
    phone.check_at_both_sizes("offline")
    site.restart()
    bob.expect("GAME ")
    reply(bob, 2, 1)
    phone.move(0, 2)
    bob.expect(f"WIN {mark} line")
    phone.see("You won by a line. +5 points.")
    phone.forgive_outage()
    ladder = phone.context.request.get(f"{site.url}/api/ladder?limit=1").json()
    assert ladder == [{"rank": 1, "name": "alice", "points": 5}]


def test_markup_in_a_name_a_room_s_code_and_chat_is_shown_as_typed(machine, visit):
    site = Site(machine)
    phone = visit(f"{site.url}/room/%3Cimg%2Fsrc%3Dr%3E").sign_in("<img src=x>")
    phone.see("it must have no spaces")
    expect(phone.page.get_by_label("Your name")).to_have_value("<img src=x>")
    phone.sign_in("<img/src=x>")
    phone.see("Room <img/src=r>")
    bob = machine.client("bob", "--ui lines --room <img/src=r>")
    bob.expect("YOU ")
    bob.say("CHAT <img src=x>")
    phone.see("bob: <img src=x>")
    phone.see("Rank #1 <img/src=x>")
    projector = visit(f"{site.url}/board/%3Cimg%2Fsrc%3Dr%3E", PROJECTOR)
    projector.see("<img/src=x>")
    projector.see("Room <img/src=r>")
    for visitor in (phone, projector):
        expect(visitor.page.locator("img[src=x], img[src=r]")).to_have_count(0)


def test_a_room_whose_code_looks_like_a_path_has_a_link_that_leads_to_it(machine, visit):
    site = Site(machine)
    for number, path in enumerate(["..%20", "a%2Fb%3F"]):
        link = f"{site.url}/room/{path}"
        host = visit(link).sign_in(f"alice{number}")
        host.see(link)
        visit(f"{site.url}/board/{path}", PROJECTOR).see(f"/room/{path}")
        visit(link).sign_in(f"bob{number}").see(f"alice{number}")


def test_a_second_tab_takes_over_and_the_first_says_so(machine, visit):
    site = Site(machine)
    first = visit(f"{site.url}/room/den", LAPTOP).sign_in("alice")
    second_to_move(machine, "bob", "--ui lines --room den")
    first.move(0, 0)
    second = visit(site.url, beside=first)
    second.see_mark("[XO]", 0, 0)
    expect(second.page).to_have_url(f"{site.url}/room/den")
    first.see("You are playing in another tab")
    first.check_at_both_sizes("replaced")
    first.press("Play here")
    first.see_mark("[XO]", 0, 0)
    second.see("You are playing in another tab")
    stranger = visit(site.url).sign_in("alice")
    stranger.see("The name alice belongs to someone else")
    stranger.check_at_both_sizes("name-taken")


def test_a_page_whose_scripts_stand_still_is_not_absent(machine, visit):
    site = Site(machine)
    phone = visit(f"{site.url}/room/den").sign_in("alice")
    bob, _ = second_to_move(machine, "bob", "--ui lines --room den")
    phone.await_turn()
    # Worse than a background tab: for twice the limit of silence, no timer or handler runs.
    phone.page.evaluate("for (const end = Date.now() + 4000; Date.now() < end; );")
    phone.move(0, 0)
    bob.expect("GO ")
    assert not any(line.startswith("PAUSED") for line in bob.seen)
    phone.page.close()
    bob.expect("PAUSED")


def test_a_finger_aims_before_it_places_a_small_stone_and_can_zoom(machine, visit):
    site = Site(machine)
    bob = machine.client("bob", "--ui lines --room den --size 32 --win 5")
    bob.expect("WAITING")
    phone = visit(f"{site.url}/room/den").sign_in("alice")
    if bob.expect("YOU ") == "X":
        reply(bob, 2, 2)
    phone.await_turn()
    for row, col in [(7, 7), (7, 8)]:
        phone.cell(row, col).tap()
    phone.cell(7, 8).tap()
    phone.see_mark("[XO]", 7, 8)
    expect(phone.cell(7, 7)).to_have_attribute("aria-label", re.compile("empty$"))
    reply(bob, 20, 20)
    phone.await_turn()
    phone.press("Zoom in")
    assert phone.cell(20, 21).bounding_box()["width"] >= 44
    expect(phone.cell(20, 21)).to_be_in_viewport()
    phone.cell(20, 21).tap()
    phone.see_mark("[XO]", 20, 21)
    phone.check_at_both_sizes("zoomed")


def test_a_bot_is_played_by_keyboard_alone_and_its_game_outlasts_a_reload(machine, visit):
    site = Site(machine)
    laptop = visit(site.url, LAPTOP)
    keyboard = laptop.page.keyboard

    def tab_to(label):
        button = laptop.page.get_by_role("button", name=label)
        expect(button).to_be_visible()
        for _ in range(20):
            keyboard.press("Tab")
            if button.evaluate("button => button === document.activeElement"):
                return keyboard.press("Enter")
        raise AssertionError(f"Tab does not reach {label}")

    laptop.see("Your name")
    keyboard.type("alice\n")
    tab_to("Play a bot")
    tab_to("Easy")
    laptop.await_turn()
    is_free = laptop.cell(0, 0).get_attribute("aria-label").endswith("empty")
    for key in ["ArrowUp", "ArrowUp", "ArrowLeft" if is_free else "ArrowRight", "Enter"]:
        keyboard.press(key)
    laptop.see_mark("[XO]", 0, 0 if is_free else 2)
    laptop.await_turn()
    expect(laptop.page.locator("[aria-live]")).to_contain_text(re.compile("at row .*Your move"))
    laptop.page.reload()
    laptop.see_mark("[XO]", 0, 0 if is_free else 2)
    tab_to("Resign")
    expect(laptop.page.get_by_role("button", name="Keep playing")).to_be_focused()
    tab_to("Yes, resign")
    laptop.see("You resigned")
    site.server.popen.terminate()
    assert not any("-bot-" in line for line in site.server.output())
    laptop.page.close()
    laptop.forgive_outage()


@pytest.mark.parametrize("device", [PHONE, LAPTOP], ids=["phone", "laptop"])
def test_every_page_is_accessible_and_fits(machine, visit, device):
    site = Site(machine, "--clock 5m+2s")
    site.admin("tournament create cup")
    user = visit(site.url, device)
    user.see("Your name")
    user.check("name")
    user.sign_in("alice").see("Tic-tac-toe")
    user.see("Rank #1")
    user.check("menu")
    for label, text, name in [
        ("Another game", "To win", "variant"),
        ("Tournaments", "open to enter", "tournaments"),
        ("Play a bot", "Medium", "bot"),
        ("Games in progress", "Nobody is playing", "games"),
    ]:
        user.press(label)
        user.see(text)
        user.check(name)
        user.press("Back")
    user.press("Make or join a room")
    user.page.get_by_label("Code").fill("den")
    user.check("room")
    user.press("Join it")
    user.see(f"{site.url}/room/den")
    user.check("invitation")

    bob = machine.client("bob", "--ui lines --idle")
    bob.expect("RATING")
    user.press("Menu")
    user.press("Who is here")
    user.see("bob")
    user.check("players")
    user.press("#1 bob")
    user.see("Past games")
    user.check("player")
    bob.say("CHALLENGE alice size=15 win=5")
    user.see("A challenge from bob")
    user.check("challenge")
    user.press("Accept")
    game = bob.expect("GAME ").split()[0]
    if bob.expect("YOU ") == "X":
        reply(bob, 6, 6)
    for col in range(5, 9):
        user.move(7, col)
        reply(bob, 8, col + 1)
    bob.say("CHAT nice line")
    user.see("nice line")
    user.await_turn()
    if device is PHONE:
        user.cell(7, 9).tap()
        user.see("here")
    user.check("gomoku")
    watcher = visit(f"{site.url}/game/{game}", device)
    watcher.see_mark("[XO]", 8, 9)
    watcher.check("watching")
    bob.say("DRAW")
    user.see("Draw offered by bob")
    user.check("draw")
    if device is PHONE:
        place = user.page.get_by_role("button", name="here").bounding_box()
        assert place["y"] + place["height"] <= user.page.locator("footer").bounding_box()["y"]
    user.move(7, 9)
    user.see("You won")
    user.check("won")
    user.press("Top ten")
    user.see("Points")
    user.check("top-ten")
    user.press("Back")

    watcher.see("alice won by a line")
    watcher.page.keyboard.press("Home")
    watcher.press("Next")
    watcher.see("Move 1 of")
    watcher.check("replay")
    with watcher.page.expect_download() as saved:
        watcher.press("Save")
    sgf = watcher.context.request.get(f"{site.url}/game/{game}.sgf").text()
    assert "alice" in sgf and saved.value.path().read_text() == sgf
    for label, text, name in [("The ladder", "5 points", "ladder"), ("My games", "Won", "history")]:
        user.press("Menu" if name == "ladder" else "Back")
        user.press(label)
        user.see(text)
        user.check(name)
    user.press("Won:")
    user.see("Move 0 of")
    watcher.page.goto(f"{site.url}/game/1")
    watcher.see("There is no such game")
    watcher.check("no-game")
    watcher.page.goto(f"{site.url}/board")
    watcher.see("alice")
    watcher.check("board")


def test_the_first_load_is_under_100_kb_and_all_from_this_server(machine, visit):
    site = Site(machine)
    phone = visit(site.url).sign_in("alice")
    phone.see("Gomoku")
    loads = phone.page.evaluate("performance.getEntries().filter(it => it.transferSize)")
    assert len(loads) > 5 and all(load["name"].startswith(site.url) for load in loads)
    assert sum(load["transferSize"] for load in loads) < 100_000


def test_the_projector_shows_twelve_games_and_24_names_across_a_crash(machine, visit):
    site = Site(machine)
    projector = visit(f"{site.url}/board", PROJECTOR)
    projector.see("Waiting for players")
    projector.see(site.url.removeprefix("http://"))
    projector.check("projector-empty")
    assert machine.bots(24, "--games 1").status() == 0
    machine.bots(24, "--size 15 --win 5 --think 1s --patience 60")
    games = projector.page.locator("#games > li")
    projector.see("12 games in progress")
    expect(games.last.locator(".board .mark").nth(3)).to_be_visible()
    site.crash_under([projector])
    expect(games).to_have_count(12)
    expect(games.last.locator("[data-state=moving]")).to_be_visible()
    names = projector.page.locator("#rows bdi, #games bdi")
    expect(names).to_have_count(48)
    smallest = "all => Math.min(...all.map(it => parseFloat(getComputedStyle(it).fontSize)))"
    assert names.evaluate_all(smallest) >= 28
    expect(projector.page.locator("#rows li").last).to_be_in_viewport(ratio=1)
    expect(games.last).to_be_in_viewport(ratio=1)
    projector.check("projector")


def test_four_browsers_finish_a_swiss_across_a_crash_while_the_projector_follows_it(machine, visit):
    site = Site(machine)
    site.admin("tournament create cup --rounds 2 --break 2s")
    projector = visit(f"{site.url}/board/cup", PROJECTOR)
    projector.see("/room/cup")
    link = "http://" + projector.page.locator("#address").inner_text()
    names = ["alice", "bob", "carol", "dave"]
    players = {name: visit(link, LAPTOP if name == "dave" else PHONE) for name in names}
    for name, player in players.items():
        player.sign_in(name).see("Waiting for the host to start")
    projector.see("4 entrants")
    projector.check("projector-sign-up")
    players["bob"].page.reload()
    players["bob"].see("You have entered")
    players["bob"].check_at_both_sizes("entered")
    site.admin("tournament start cup")

    points, cards = dict.fromkeys(names, 0), projector.page.locator("#games > li")
    for number in (1, 2):
        projector.see(f"Round {number} of 2 · 2 games left")
        expect(cards).to_have_count(2)
        pairs = [card.locator("bdi").all_inner_texts() for card in cards.all()]
        assert all(points[x] == points[o] for x, o in pairs)
        if number == 2:
            site.crash_under([projector, *players.values()])
        for table, pair in enumerate(pairs):
            for turn, cell in enumerate([(0, 0), (1, 0), (0, 1), (1, 1), (0, 2)]):
                players[pair[turn % 2]].move(*cell)
            points[pair[0]] += 2
            if table == 0:
                expect(cards.first.locator("[data-state=won]")).to_contain_text(pair[0])
                expect(cards.first.locator(".board .mark")).to_have_count(5)
            if (number, table) == (1, 0):
                projector.check("projector-round")
                players[pair[0]].see("Choose someone who is playing")
                players[pair[0]].check_at_both_sizes("standings")

    projector.see("Finished")
    rows = [row.split() for row in projector.page.locator("#rows li").all_inner_texts()]
    assert {name: int(score) for _, name, score in rows} == points
    assert points[rows[0][1]] == 4
    players[rows[0][1]].see("You won the tournament!")
    projector.check("projector-final")
    for name in ("alice", "dave"):
        players[name].see("Finished after 2 rounds")
        players[name].check("final")


def test_the_host_s_rename_and_ban_reach_a_browser(machine, visit):
    site = Site(machine)
    phone = visit(site.url).sign_in("rude")
    phone.see("rude · Rank")
    site.admin("rename rude polite")
    phone.see("polite · Rank")
    phone.page.reload()
    phone.see("polite · Rank")
    site.admin("ban polite")
    phone.see("banned")
    phone.sign_in("another")
    phone.see("banned")


def test_browsers_on_two_servers_of_a_cluster_play_and_a_third_server_s_projector_shows_it(
    visit, machine
):
    with Postgres() as postgres:
        nodes = [Node(machine, postgres, "--turn-time 0 --web 0") for _ in range(3)]
        urls = ["http://" + node.process.expect("web on http://") for node in nodes]
        ann, bob = visit(urls[0]).sign_in("ann"), visit(urls[1]).sign_in("bob")
        for visitor in (ann, bob):
            visitor.press("Tic-tac-toe")
        for visitor in (ann, bob):
            visitor.see("turn")
        x, o = (ann, bob) if ann.page.title().startswith("Your turn") else (bob, ann)
        x.move(0, 0)
        o.move(1, 0)
        projector = visit(f"{urls[2]}/board", PROJECTOR)
        projector.see("ann")
        postgres.stop()
        x.see("The server has lost its database")
        x.see("The game is paused")
        x.check("database-away")
        postgres.start()
        for visitor, row, col in [(x, 0, 1), (o, 1, 1), (x, 0, 2)]:
            visitor.move(row, col)
        o.see("wins!")
