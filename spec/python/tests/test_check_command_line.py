"""What a user of noughts-check sees, above all when the peer is missing or makes no sense."""

import asyncio
import os
import random
import select
import socket
import subprocess
import sys
import time

import checker
import pytest
from checker import Run, named, python_client
from proxy import Proxy

from noughts_check import log, runner
from noughts_check.checks import Check, Failure, Stage, Status
from noughts_check.client.trial import ClientTrial
from noughts_client import to_client


def assert_one_sentence(run, words):
    assert (run.returncode, run.stdout) == (1, "")
    assert len(run.stderr.splitlines()) == 1
    assert words in run.stderr


@pytest.mark.parametrize(
    "args",
    [
        [],
        ["server", "127.0.0.1"],
        ["server", "127.0.0.1", "65536"],
        ["client"],
        ["client", "--", "true"],
        ["client", "--only", "no-such-check", "--", "true", "{port}"],
    ],
)
def test_bad_usage_exits_2(args):
    run = checker.run(*args)
    assert run.returncode == 2
    assert run.stderr.startswith("usage:")


def test_a_server_that_does_not_answer_gets_one_sentence():
    with socket.socket(type=socket.SOCK_DGRAM) as mute:
        mute.bind(("127.0.0.1", 0))
        assert_one_sentence(checker.run("server", *mute.getsockname()), "nothing answers")


def test_a_tournament_is_not_entered(reference):
    server = reference("noughts-server", "127.0.0.1", 0, "--tournament", "--signup-time", "600s")
    port = server.expect(r"listening on 127\.0\.0\.1:(\d+)")[1]
    assert_one_sentence(checker.run("server", "127.0.0.1", port), "running a tournament")


def test_a_command_that_cannot_start_gets_one_sentence(tmp_path):
    assert_one_sentence(checker.run("client", "--", tmp_path / "none", "{port}"), "cannot start")


def test_a_command_that_exits_is_quoted_with_its_controls_escaped():
    run = checker.run("client", "--", sys.executable, "-c", r"print('no \x1b[2J way')", "{port}")
    assert_one_sentence(run, r"its last line was: no \x1b[2J way")


class NamesSeatsWithEscapes(Proxy):
    def message_to_client(self, message):
        if isinstance(to_client.MESSAGES.decode(message), to_client.Seat):
            return to_client.MESSAGES.encode(to_client.Seat(1, 1, "\x1b[2J\x9b\n\u202e"))
        return message


def test_a_failure_shows_what_was_sent_expected_and_got_as_plain_text(server):
    with NamesSeatsWithEscapes(server.port) as proxy:
        run = checker.run("server", "127.0.0.1", proxy.port, "--only", "handshake,moves")
    assert run.returncode == 1
    lines = run.stdout.split("\n")[:-1]
    assert [line.split()[0] for line in lines[:-1]] == [
        "PASS",
        "FAIL",
        "sent:",
        "expected:",
        "got:",
    ]
    assert lines[0].split()[1:4] == ["transport", "3", "handshake"]
    assert r"\x1b[2J\x9b\n\u202e" in lines[4]
    assert all(line.isprintable() for line in lines)
    assert lines[-1] == "1 passed, 1 failed, 0 warned, 0 skipped"


class GarblesMessages(Proxy):
    def message_to_client(self, message):
        # Seeded by the message, so that its resends are garbled alike.
        chance = random.Random(message)
        return message[:1] + chance.randbytes(len(message) - 1)


def test_garbled_messages_fail_checks_without_breaking_the_checker(server):
    with GarblesMessages(server.port) as proxy:
        results = Run("server", "127.0.0.1", proxy.port, "--only", "move*,win-*,draw").results()
    assert named(results, "FAIL") == set(results)
    assert not any("checker error" in check["got"] for check in results.values())


def test_a_flood_fails_the_check_and_is_not_kept():
    flooded = log.Log()
    for number in range(10 * log.LIMIT):
        flooded.add(number)
    assert len(flooded) == log.LIMIT
    with pytest.raises(Failure, match="a flood"):
        asyncio.run(flooded.find(lambda number: number < 0))


@pytest.mark.parametrize(("stall", "status"), [(1.0, Status.PASS), (0.0, Status.FAIL)])
def test_a_failure_gets_another_try_only_after_a_stall(monkeypatch, stall, status):
    if not stall:
        # Otherwise a busy machine could supply the stall that this case must lack.
        monkeypatch.setattr(runner, "_STALL", 3600)
    tries = []

    async def fails_once(trial):
        tries.append(trial)
        if len(tries) == 1:
            await asyncio.sleep(0)
            time.sleep(stall)
            raise Failure("this", "that", "the other")

    class NoPeer(ClientTrial):
        async def reach_peer(self):
            pass

    results = []
    check = Check("name", "section", "rule", True, Stage.QUICK, fails_once)
    asyncio.run(runner.Runner(lambda: NoPeer(None, []), 1).run([check], results.append))
    assert [result.status for result in results] == [status]


@pytest.mark.parametrize("is_interrupted", [False, True])
def test_no_process_that_the_command_started_outlives_the_checker(tmp_path, is_interrupted):
    # The client is a child of the command. Both hold this pipe open for as long as they live.
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    script = f'exec 3>"{pipe}"; echo >&3; "$@" & wait'
    command = "sh", "-c", script, "sh", *python_client(tmp_path), "--patience", 600
    only = "pings" if is_interrupted else "handshake"
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0) as reader:
        process = subprocess.Popen(
            checker.command("client", "--only", only, "--", *command), cwd=checker.FOLDER
        )
        if is_interrupted:
            assert select.select([reader], [], [], checker.TIME_LIMIT)[0]
            process.terminate()
        assert process.wait(checker.TIME_LIMIT) == int(is_interrupted)
        # A pipe reads as empty, and not as "try again", only once nobody holds it.
        while reader.read() != b"":
            assert select.select([reader], [], [], 60)[0]
