"""Faults that only root can arrange: a partition, a host without IPv6, and a full disk."""

import os
import time

import pytest
from conftest import run

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="needs root")


@pytest.fixture
def hosts():
    """Two network namespaces without IPv6, joined by a cable. Returns a command prefix for each."""
    names = [f"noughts-{os.getpid()}-{number}" for number in (1, 2)]
    for name in names:
        run(f"ip netns add {name}")
        run(f"ip netns exec {name} sh -c 'echo 1 > /proc/sys/net/ipv6/conf/all/disable_ipv6'")
    run(f"ip link add cable netns {names[0]} type veth peer cable netns {names[1]}")
    for number, name in enumerate(names, 1):
        run(f"ip -n {name} address add 10.77.0.{number}/24 dev cable")
        run(f"ip -n {name} link set cable up")
    yield [f"ip netns exec {name}" for name in names]
    for name in names:
        run(f"ip netns delete {name}")


def test_a_game_survives_a_partition_of_four_seconds(hosts, machine):
    machine.server("--turn-time 0", prefix=hosts[0], ip="")
    machine.address = "10.77.0.1:" + machine.address.rpartition(":")[2]
    x, o = machine.game(prefix=hosts[1])
    x.say("0 0")
    o.expect("GO 1")
    # With the cable down, sending fails with "network unreachable".
    run(f"{hosts[1]} ip link set cable down")
    time.sleep(4)
    run(f"{hosts[1]} ip link set cable up")
    for line in ("UNAVAILABLE", "AVAILABLE", "RESUMED", "GO 1"):
        o.expect(line)
    for turn, cell in enumerate(["1 0", "0 1", "1 1", "0 2"], 1):
        (x, o)[turn % 2].say(cell)
        (x, o)[1 - turn % 2].expect(f"MOVED {'XO'[turn % 2]} {cell}")
    x.expect("WIN X line")


@pytest.fixture
def small_disk(tmp_path):
    folder = tmp_path / "disk"
    folder.mkdir()
    run(f"mount -t tmpfs -o size=1m tmpfs {folder}")
    yield folder
    run(f"umount {folder}")


def test_with_the_disk_full_play_goes_on_and_results_are_stored_later(small_disk, machine):
    server = machine.server(f"--data-dir {small_disk}")
    x, o = machine.game()
    with pytest.raises(OSError, match="No space"):
        (small_disk / "filler").write_bytes(bytes(2 << 20))
    for _ in range(2):
        o.say("RESIGN\nREMATCH")
        x.expect("WIN")
        x.say("REMATCH")
        o.expect("GAME")
    server.expect("cannot store results")
    assert [line for line in x.seen if line.startswith("RATING")] == ["RATING 0 1"]
    (small_disk / "filler").unlink()
    server.expect("being stored again")
    x.expect("RATING 10 1")
