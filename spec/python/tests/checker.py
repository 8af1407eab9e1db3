"""Runs noughts-check as a user would, and reads its JSON."""

import json
import subprocess
import sys
from pathlib import Path

FOLDER = Path(__file__).parents[1]
# Far more than the checker needs, so that a busy machine fails no test.
TIME_LIMIT = 600


def command(*args):
    return [sys.executable, "-m", "noughts_check", *map(str, args)]


def run(*args):
    return subprocess.run(
        command(*args), cwd=FOLDER, capture_output=True, encoding="utf-8", timeout=TIME_LIMIT
    )


class Run:
    """A run in the background, so that two which mostly wait can wait together."""

    def __init__(self, side, *args):
        self._process = subprocess.Popen(
            command(side, "--json", *args), cwd=FOLDER, stdout=subprocess.PIPE, encoding="utf-8"
        )

    def results(self):
        """Wait for the end, and return each check's result by name."""
        try:
            report = json.loads(self._process.communicate(timeout=TIME_LIMIT)[0])
        finally:
            self.stop()
        results = {check["name"]: check for check in report["checks"]}
        has_failed = bool(named(results, "FAIL"))
        assert (self._process.returncode, report["passed"]) == (int(has_failed), not has_failed)
        # pytest shows this only when the test has failed.
        print(*(check for check in results.values() if check["status"] != "PASS"), sep="\n")
        return results

    def stop(self):
        self._process.terminate()
        self._process.wait()


def named(results, *statuses):
    return {name for name, check in results.items() if check["status"] in statuses}


def python_client(folder, *program):
    """The command for the Python client, or for a program that takes the same arguments."""
    program = program or ("-m", "noughts_client")
    flags = "--key", folder / "python.key", "--server-key", "{server_key}"
    return sys.executable, *program, "{name}", "{host}", "{port}", *flags
