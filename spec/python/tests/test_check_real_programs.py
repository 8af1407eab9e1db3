"""The checker against the real programs: today's, those of release 1.0, and the Python client."""

import os
from pathlib import Path

import pytest
from checker import Run, named, python_client

# The SHOULDs of game.md that release 1.0 does not follow.
NEWER_THAN_THE_RELEASE = {
    "name-look-alike",  # Section 5: it lets in a name that only looks like one in use.
    "game-ids",  # Section 3: its ids are random.
    "missed-over",  # Section 6: it gives no news of a game whose Over was not acknowledged.
}


@pytest.fixture(autouse=True)
def empty_home(tmp_path, monkeypatch):
    """Keep the programs away from the user's own keys and settings."""
    for name in ("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(tmp_path))


def folder_of(variable):
    folder = os.environ.get(variable)
    if not folder and variable == "NOUGHTS_BIN":
        pytest.fail("set NOUGHTS_BIN to the folder that holds noughts-server", pytrace=False)
    return Path(folder).resolve() if folder else None


def test_the_servers_pass_with_their_default_settings(start, tmp_path, request):
    # Each run is a minute of waiting for the server's timers, so the two wait together.
    runs = {}
    for variable in ("NOUGHTS_BIN", "NOUGHTS_RELEASED_BIN"):
        if folder := folder_of(variable):
            data = tmp_path / variable
            server = start(folder / "noughts-server", "127.0.0.1", 0, "--data-dir", data)
            port = server.expect(r"listening on 127\.0\.0\.1:(\d+)")[1]
            runs[variable] = Run("server", "127.0.0.1", port)
            request.addfinalizer(runs[variable].stop)

    today = runs["NOUGHTS_BIN"].results()
    assert named(today, "FAIL", "WARN") == set()
    # A default server has no banks, and some systems have only one loopback address.
    assert named(today, "SKIP") - {"cookie-address"} == {"banks"}

    if "NOUGHTS_RELEASED_BIN" not in runs:
        pytest.skip(
            "today's server was checked; set NOUGHTS_RELEASED_BIN to check the released one"
        )
    released = runs["NOUGHTS_RELEASED_BIN"].results()
    assert named(released, "FAIL") == set()
    assert named(released, "WARN") == NEWER_THAN_THE_RELEASE
    for name in named(released, "SKIP") - {"cookie-address"}:
        assert released[name]["reason"].startswith("the server does not offer")


def test_a_server_with_banks_passes_that_check(reference):
    server = reference("noughts-server", "127.0.0.1", 0, "--clock", "10m+2s")
    port = server.expect(r"listening on 127\.0\.0\.1:(\d+)")[1]
    results = Run("server", "127.0.0.1", port, "--only", "banks,moves,clock").results()
    assert named(results, "PASS") == {"banks", "moves"}
    assert named(results, "SKIP") == {"clock"}


@pytest.mark.parametrize("variable", ["NOUGHTS_BIN", "NOUGHTS_RELEASED_BIN"])
def test_the_reference_client_passes(variable, tmp_path):
    folder = folder_of(variable) or pytest.skip(f"set {variable} to check the released client")
    client = folder / "noughts-client", "{name}", "{host}", "{port}", "--bot", "random"
    flags = "--key", tmp_path / "key", "--server-key", "{server_key}", "--patience", "120s"
    results = Run("client", "--", *client, *flags).results()
    assert named(results, "PASS") == set(results)


def test_the_python_client_passes(tmp_path):
    results = Run("client", "--", *python_client(tmp_path)).results()
    assert named(results, "PASS") == set(results)
