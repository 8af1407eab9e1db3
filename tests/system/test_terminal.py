"""The terminal UI under tmux, in 80×24."""

import ctypes
import os
import signal
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from conftest import BIN, run, wait_for


def state_of(pid):
    """The letter that ps would show; None once the process has ended."""
    try:
        state = Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0]
    except (FileNotFoundError, ProcessLookupError):
        return None
    return None if state == "Z" else state


def count_sockets(pid):
    count = 0
    for descriptor in Path(f"/proc/{pid}/fd").iterdir():
        with suppress(FileNotFoundError):
            count += os.readlink(descriptor).startswith("socket:")
    return count


@contextmanager
def main_thread_stopped(pid):
    """Holds up the thread that draws, as a busy machine may, while the others go on."""
    seize, interrupt, detach = 0x4206, 0x4207, 17
    ptrace = ctypes.CDLL(None).ptrace
    assert ptrace(seize, pid, None, None) == ptrace(interrupt, pid, None, None) == 0
    os.waitpid(pid, 0)
    try:
        yield
    finally:
        ptrace(detach, pid, None, None)


class Terminal:
    """Alice's client, under a script that checks the terminal afterwards.

    With a `shell`, that script is one of its jobs. `prelude` is the script's first line.
    `arguments` take the place of her name and the server's address.
    """

    def __init__(self, machine, shell=False, prelude="", arguments=None):
        self.tmux, self.home = f"tmux -u -S {machine.home}/tmux", machine.home
        if arguments is None:
            arguments = f"alice {machine.address} --ui terminal --key {self.home}/key"
        client = f"{BIN}/noughts-client {arguments}"
        script = self.home / "script"
        script.write_text(
            f"{prelude}\n"
            f"cd {self.home}; unset DISPLAY; export HOME=$PWD XDG_CONFIG_HOME=$PWD\n"
            f"before=$(stty -g); sh -c 'echo $$ > {self.home}/pid; exec {client}'; status=$?\n"
            '[ "$(stty -g)" = "$before" ] && echo "restored after $status"; sleep 100\n'
        )
        first = "bash --norc" if shell else f"sh {script}"
        run(f"{self.tmux} -f /dev/null new-session -d -x 80 -y 24 {first}")
        if shell:
            self.keys(f"'sh {script}' Enter")

    @property
    def pid(self):
        return int((self.home / "pid").read_text())

    def close(self):
        subprocess.run([*self.tmux.split(), "kill-server"], check=False, capture_output=True)

    def screen(self):
        return run(f"{self.tmux} capture-pane -p")

    def see(self, text):
        return wait_for(lambda: text in (now := self.screen()) and now)

    def keys(self, keys):
        run(f"{self.tmux} send-keys {keys}")

    def choose(self, label):
        """Presses a row of a form, by the keyboard."""
        lines = self.see(label).splitlines()
        row = next(at for at, line in enumerate(lines) if at > 2 and label in line)
        pointer = next(at for at, line in enumerate(lines) if line.startswith(">"))
        self.keys("Down " * (row - pointer) + "Up " * (pointer - row) + "Enter")

    def sign_in(self, name, address):
        self.see("Play online")
        self.keys(f"{name} Enter {address} Enter")
        self.see(f"{name} · Rank #")

    def is_restored(self):
        self.see("restored after 0")
        return not self.is_taken()

    def is_taken(self):
        return run(f"{self.tmux} display -p '#{{alternate_on}}#{{mouse_any_flag}}'") != "00\n"


@pytest.fixture
def open_terminal(machine):
    terminals = []

    def open_one(**options):
        terminals.append(Terminal(machine, **options))
        return terminals[-1]

    yield open_one
    for terminal in terminals:
        terminal.close()


@pytest.fixture
def table(machine, open_terminal, request):
    """Alice is in the terminal and about to move; bob has moved if he is X."""
    machine.server("--turn-time 0")
    terminal = open_terminal(**getattr(request, "param", {}))
    terminal.see("Finding Player")
    bob = machine.client("bob")
    if bob.expect("YOU ") == "X":
        bob.say("2 2")
    terminal.see("Rank #1 alice's turn")
    return terminal, bob


def test_a_game_by_keyboard_and_mouse(table):
    terminal, bob = table
    terminal.keys("héllo Enter")
    assert bob.expect("CHAT ")[2:] == "héllo"
    terminal.keys("Up Up Up Left Left Enter")
    for reply, column in [("1 0", 23), ("1 1", 31)]:
        bob.expect("GO ")
        bob.say(f"{reply}\nCHAT after {reply}")
        terminal.see(f"Rank #1 bob: after {reply}")
        terminal.keys(f"-l '\x1b[<0;{column};7M\x1b[<0;{column};7m'")
    assert "Player alice wins!" in terminal.see("+5 points")
    terminal.keys("C-q")
    assert terminal.is_restored()


@pytest.mark.parametrize("way_out", ["ctrl-c", "signal"])
def test_an_interruption_is_an_absence_and_restores_the_terminal(table, way_out):
    terminal, bob = table
    if way_out == "ctrl-c":
        terminal.keys("C-c")
    else:
        os.kill(terminal.pid, signal.SIGTERM)
    bob.expect("PAUSED")
    terminal.see("within 30 s")
    assert terminal.is_restored()


def test_how_to_resume_is_said_only_once_the_terminal_is_restored(table):
    terminal, _ = table
    sockets = count_sockets(terminal.pid)
    with main_thread_stopped(terminal.pid):
        os.kill(terminal.pid, signal.SIGTERM)
        wait_for(lambda: count_sockets(terminal.pid) < sockets)
    assert terminal.is_restored()
    assert "within 30 s" in terminal.screen()


@pytest.mark.parametrize("table", [{}, {"prelude": "trap '' HUP"}], indirect=True)
def test_closing_the_terminal_is_an_absence_with_or_without_sighup(table):
    terminal, bob = table
    terminal.close()
    bob.expect("PAUSED")
    wait_for(lambda: state_of(terminal.pid) is None)


@pytest.mark.parametrize("table", [{"shell": True}], indirect=True)
@pytest.mark.parametrize("how", ["ctrl-z", "SIGTSTP", "SIGSTOP"])
def test_a_suspended_client_comes_back_whole(table, how):
    terminal, bob = table
    if how == "ctrl-z":
        terminal.keys("C-z")
    else:
        os.killpg(os.getpgid(terminal.pid), getattr(signal, how))
    bob.expect("PAUSED")
    assert state_of(terminal.pid) == "T"
    assert terminal.is_taken() == (how == "SIGSTOP")
    terminal.keys("clear Enter fg Enter")
    bob.expect("RESUMED")
    terminal.see("Rank #1 alice's turn")
    terminal.keys("Up back Enter")
    assert bob.expect("CHAT ")[2:] == "back"
    terminal.keys("C-c")
    assert terminal.is_restored()


def test_ctrl_z_with_no_shell_to_come_back_from_changes_nothing(table):
    terminal, bob = table
    terminal.keys("C-z")
    # A key that comes while the terminal is handed back is lost, so this one is repeated.
    wait_for(lambda: terminal.keys("C-q") or "Quit this game?" in terminal.screen())
    terminal.keys("Left Enter")
    bob.expect(" forfeit")
    assert terminal.is_restored()


def test_an_open_top_ten_follows_other_games(machine, open_terminal):
    machine.server()
    terminal = open_terminal()
    terminal.see("Finding Player")
    terminal.keys("F2")
    terminal.see("Nobody has finished a game yet.")
    for name in ("bob", "carol"):
        machine.client(name, "--room r --bot standard --games 1")
    terminal.see("carol")


@pytest.mark.parametrize("way_out", ["quit", "signal"])
def test_a_tournament_is_shown_from_sign_up_to_standings(machine, open_terminal, way_out):
    server = machine.server("--tournament --max-entrants 2 --turn-time 60 --signup-time 600")
    terminal = open_terminal()
    terminal.see("Tournament sign-up: 1 so far")
    bob = machine.client("bob")
    bob.expect("YOU ")
    bob.say("RESIGN")
    assert "You won the tournament!" in terminal.see("Standings")
    assert server.status() == 0
    # Longer than any other last words stay up.
    with pytest.raises(subprocess.TimeoutExpired):
        run(f"tail --pid {terminal.pid} -f /dev/null", timeout=5)
    if way_out == "quit":
        terminal.keys("C-q")
    else:
        os.kill(terminal.pid, signal.SIGTERM)
    assert terminal.is_restored()


@pytest.mark.parametrize(
    ("how", "words"),
    [
        (signal.SIGKILL, "If the server has stopped, your game is kept"),
        (signal.SIGTERM, "The server has stopped, and your game is kept"),
    ],
)
def test_a_player_who_keeps_trying_plays_on_after_a_restart(machine, open_terminal, how, words):
    flags = f"--data-dir {machine.home}/data --clock 10m+2s"
    server = machine.server(flags)
    terminal = open_terminal()
    terminal.see("Finding Player")
    bob = machine.client("bob")
    if bob.expect("YOU ") == "X":
        bob.say("2 2")
    assert "10:0" in terminal.see("Rank #1 alice's turn")
    server.popen.send_signal(how)
    terminal.see(words)
    terminal.keys("Enter")
    terminal.see("Trying until you stop")
    bob.expect("your game is kept. The same command resumes it, within 5 min")
    assert bob.status() == 3
    machine.start(f"noughts-server {machine.address} {flags}")
    assert "Waiting for bob" in terminal.see("The server restarted; at 0")
    bob = machine.client("bob")
    terminal.see("Rank #1 alice's turn")
    terminal.keys("Up Up Up Left Left Enter")
    bob.expect(" 0 0")


def test_with_no_arguments_a_challenge_leads_to_a_draw_and_its_replay(machine, open_terminal):
    machine.server("--turn-time 0")
    friend = machine.client("Владислав", "--ui lines --idle")
    friend.expect("RATING")
    terminal = open_terminal(arguments="")
    terminal.sign_in("Zoë", machine.address)
    terminal.choose("Who is here")
    terminal.choose("Владислав")
    terminal.see("Challenge")
    terminal.keys("Right Right Down Enter")
    assert friend.expect("CHALLENGED ") == "Zoë 15 5"
    friend.say("ACCEPT Zoë\nWAIT\nMOVE 0 0")
    terminal.see("Zoë's turn")
    terminal.keys("Down Down Enter")
    friend.expect("MOVED")
    friend.expect("MOVED")
    friend.say("DRAW")
    terminal.see("Draw offered by Владислав")
    terminal.keys("F8")
    friend.expect("DRAW agreed")
    terminal.see("Drawn by agreement. +2 points.")

    terminal.keys("F1")
    terminal.choose("My games")
    terminal.choose("Drawn: ")
    terminal.see("Move 0 of 2")
    terminal.keys("Space")
    assert "Move 2 of 2" in terminal.see("Drawn by agreement.")
    terminal.keys("s")
    terminal.see("Saved as")
    (saved,) = machine.home.glob("noughts-*.sgf")
    assert "[aa]" in saved.read_text()
    terminal.keys("C-q")
    assert terminal.is_restored()


def test_the_start_screen_remembers_and_is_where_a_lost_server_leads(machine, open_terminal):
    server = machine.server()
    terminal = open_terminal(arguments="")
    terminal.sign_in("Zoë", machine.address)
    server.popen.terminate()
    terminal.see("back to the start at 0")
    assert "Play online" in terminal.see("Server unavailable at 127.0.0.1")
    terminal.keys("C-q")
    assert terminal.is_restored()

    terminal.close()
    # The old tmux may still be on its way out, and must not be taken for the new one.
    (machine.home / "tmux").unlink(missing_ok=True)
    machine.start(f"noughts-server {machine.address} --ephemeral").expect("listening")
    terminal = open_terminal(arguments="")
    terminal.see(machine.address)
    terminal.keys("Enter")
    terminal.see("Zoë · Rank #")


def test_a_bot_is_offered_to_someone_alone_and_gives_way_to_a_player(machine, open_terminal):
    machine.server()
    terminal = open_terminal()
    terminal.see("Play a bot while you wait?")
    terminal.keys("Tab Enter")
    assert "Unrated" in terminal.see("easy-bot-1")
    machine.client("bob")
    terminal.see("Rank #1 bob")


def test_a_bot_needs_no_server(open_terminal):
    terminal = open_terminal(arguments="")
    terminal.choose("Play a bot")
    terminal.choose("Hard")
    terminal.see("guest's turn")
    terminal.keys("F4 Left Enter")
    assert "points" not in terminal.see("You resigned, and lost.")
    terminal.keys("F1")
    terminal.see("No points are won or lost")
    terminal.keys("C-c")
    assert terminal.is_restored()


def test_a_game_in_progress_is_watched_from_the_menu(machine, open_terminal):
    machine.server("--turn-time 0")
    x, o = machine.game()
    x.say("1 1")
    o.expect("GO")
    terminal = open_terminal(arguments=f"carol {machine.address} --idle")
    terminal.choose("Games in progress")
    terminal.choose(" vs ")
    assert "turn (O)" in terminal.see("Watching · 3×3")
    o.say("RESIGN")
    terminal.see("won by forfeit.")


def test_a_released_server_is_offered_only_what_it_has(machine, open_terminal, released):
    machine.server("--turn-time 0", programs=released)
    terminal = open_terminal(arguments="")
    terminal.sign_in("Zoë", machine.address)
    assert "Who is here" not in terminal.see("The ladder")
    terminal.choose("Find a match")
    bob = machine.client("bob", programs=released)
    assert "Draw" not in terminal.see("Rank #1 bob")
    bob.say("RESIGN")
    terminal.see("You won")
    terminal.keys("F9")
    terminal.see("Zoë won by forfeit.")


def test_a_swiss_is_entered_from_the_menu_and_followed_to_its_end(machine, open_terminal):
    machine.server(f"--turn-time 0 --admin-key {machine.home}/admin.key")
    admin = f"{BIN}/noughts-admin --server {machine.address} --key {machine.home}/admin.key"
    run(f"{admin} tournament create cup --rounds 1")
    others = {name: machine.client(name, "--ui lines --room cup") for name in ("b1", "b2", "b3")}
    terminal = open_terminal(arguments=f"alice {machine.address} --idle")
    for row in ("Tournaments", "cup · Swiss", "Enter it"):
        terminal.choose(row)
    terminal.see("Waiting for the host to start")
    terminal.see("4 entrants")
    run(f"{admin} tournament start cup")
    screen = terminal.see("Round 1 of 1 · 3×3")
    others.pop(next(name for name in others if name in screen)).say("RESIGN")
    terminal.see("Waiting for the round to end.")
    terminal.choose("playing · ")
    terminal.see("Watching · 3×3")
    terminal.keys("F2")
    terminal.see("1 game to finish")
    for player in others.values():
        player.expect("YOU ")
        player.say("DRAW")
    assert "you · 1-0-0 · 2 points" in terminal.see("You won the tournament!")
    assert [player.status() for player in others.values()] == [0, 0]
    terminal.keys("F5")
    terminal.see("Finding Player")
