"""The client's process, and what it writes to its terminal."""

import asyncio
import os
import signal
import subprocess
import time
from contextlib import suppress

from ..checks import CannotRun

_OUTPUT_KEPT = 256 * 1024


class Program:
    def __init__(self, command: list[str]) -> None:
        # The latest output. It goes to a pseudo-terminal, so the client writes as it would to a
        # person: a line at a time, and with any escape sequences.
        self.output = b""
        self._terminal, its_end = os.openpty()
        try:
            # In a session of its own, so that `stop` reaches its children and nothing else.
            self._process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=its_end,
                stderr=its_end,
                start_new_session=True,
            )
        except OSError as error:
            os.close(self._terminal)
            raise CannotRun(f"cannot start {command[0]}: {error.strerror}.") from None
        finally:
            os.close(its_end)
        self._is_stopped = False
        asyncio.get_running_loop().add_reader(self._terminal, self._read)

    @property
    def has_exited(self) -> bool:
        if self._is_stopped or not hasattr(os, "waitid"):
            return self._process.poll() is not None
        # This leaves the process uncollected, so its id cannot go to another before `stop`.
        flags = os.WEXITED | os.WNOHANG | os.WNOWAIT
        return os.waitid(os.P_PID, self._process.pid, flags) is not None

    @property
    def last_line(self) -> str:
        lines = self.output.decode(errors="replace").strip().splitlines()
        return lines[-1] if lines else ""

    async def wait_for_exit(self, timeout: float) -> None:
        """Return when the client has exited or the time is up, with its output so far read."""
        deadline = time.monotonic() + timeout
        while not self.has_exited and time.monotonic() < deadline:
            await asyncio.sleep(0.1)
        await asyncio.sleep(0.1)

    def stop(self) -> None:
        if self._is_stopped:
            return
        self._is_stopped = True
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        asyncio.get_running_loop().remove_reader(self._terminal)
        os.close(self._terminal)
        self._process.communicate()

    def _read(self) -> None:
        try:
            data = os.read(self._terminal, 65536)
        except OSError:
            # This is how Linux says that the other end is closed.
            data = b""
        if not data:
            asyncio.get_running_loop().remove_reader(self._terminal)
        self.output = (self.output + data)[-_OUTPUT_KEPT:]
