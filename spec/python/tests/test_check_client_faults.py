"""Faults planted in the Python client are each caught by the right check."""

import pytest
from checker import Run, named, python_client

# Each fault, the check that must catch it, and part of what that check must say that it got.
FAULTS = [
    ("ignores_challenges", "challenge", "lastly Ping"),
    ("accepts_replays", "replay", "delivered=4"),
    ("pings_too_seldom", "pings", "gaps of"),
    ("dials_after_an_unknown_farewell", "farewell-unknown", "a Hello with a new id"),
    ("stops_for_any_aborted", "early-aborted", "the farewell Quit"),
    ("prints_text_as_it_comes", "terminal-text", "unchanged"),
    ("forgets_its_key", "static-key", "another key"),
]
# A whole game, which none of the faults spoils. It shows that the client still works.
CONTROL = "moves"


def check(folder, names, fault=None):
    program = ("tests/faulty_client.py", fault) if fault else ()
    command = python_client(folder, *program)
    return Run("client", "--only", ",".join(names), "--", *command).results()


def test_the_same_checks_pass_with_no_fault(tmp_path):
    names = {name for _, name, _ in FAULTS} | {CONTROL, "shutdown-redial"}
    assert named(check(tmp_path, names), "PASS") == names


@pytest.mark.parametrize(("fault", "name", "got"), FAULTS)
def test_a_planted_fault_is_caught(tmp_path, fault, name, got):
    results = check(tmp_path, [name, CONTROL], fault)
    assert named(results, "FAIL") == {name}
    assert named(results, "PASS") == {CONTROL}
    assert got in results[name]["got"]


def test_a_broken_should_warns_and_leaves_the_exit_status_at_0(tmp_path):
    # `Run` checks that the status is 0 unless something has failed.
    results = check(tmp_path, ["shutdown-redial"], "does_not_dial_after_shutdown")
    assert named(results, "WARN") == {"shutdown-redial"}
