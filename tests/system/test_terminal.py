"""The terminal UI under tmux, in 80×24."""

import pytest
from conftest import BIN, run, wait_for


class Terminal:
    def __init__(self, machine):
        self.tmux, self.home = f"tmux -u -S {machine.home}/tmux", machine.home
        client = f"{BIN}/noughts-client alice {machine.address} --ui terminal --key {self.home}/key"
        script = self.home / "script"
        script.write_text(
            f"before=$(stty -g); sh -c 'echo $$ > {self.home}/pid; exec {client}'; status=$?\n"
            '[ "$(stty -g)" = "$before" ] && echo "restored after $status"; sleep 100\n'
        )
        run(f"{self.tmux} -f /dev/null new-session -d -x 80 -y 24 sh {script}")

    def see(self, text):
        def screen():
            return run(f"{self.tmux} capture-pane -p")

        return wait_for(lambda: text in (now := screen()) and now)

    def keys(self, keys):
        run(f"{self.tmux} send-keys {keys}")

    def is_restored(self):
        self.see("restored after 0")
        return run(f"{self.tmux} display -p '#{{alternate_on}}#{{mouse_any_flag}}'") == "00\n"


@pytest.fixture
def table(machine):
    """Alice is in the terminal and about to move; bob has moved if he is X."""
    machine.server("--turn-time 0")
    terminal = Terminal(machine)
    terminal.see("Finding Player")
    bob = machine.client("bob")
    if bob.expect("YOU ") == "X":
        bob.say("2 2")
    terminal.see("Rank #1 alice's turn")
    yield terminal, bob
    run(f"{terminal.tmux} kill-server")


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
        run(f"sh -c 'kill {(terminal.home / 'pid').read_text()}'")
    bob.expect("PAUSED")
    terminal.see("within 30 s")
    assert terminal.is_restored()
