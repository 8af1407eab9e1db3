"""A PostgreSQL of the test's own, and servers that reach it through links that can be cut."""

import contextlib
import json
import os
import shutil
import socket
import tempfile
import threading
from pathlib import Path

from conftest import run

PROGRAMS = max(Path("/usr/lib/postgresql").glob("*/bin"), key=lambda it: float(it.parent.name))
# PostgreSQL refuses to run as root.
AS_OWNER = "runuser -u postgres --" if os.geteuid() == 0 else ""
PASSWORD = "s3cret"


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Postgres:
    """The user `noughts` owns the database `noughts`, and has no other privilege."""

    def __init__(self):
        self.folder, self.port = Path(tempfile.mkdtemp()), free_port()
        self.give_to_owner(self.folder)
        methods = "--auth-local=trust --auth-host=scram-sha-256"
        self.tool(f"initdb -D data --no-sync -U postgres -E UTF8 --locale=C {methods}")
        self.start()
        self.sql(f"CREATE USER noughts PASSWORD '{PASSWORD}'", "postgres")
        self.sql("CREATE DATABASE noughts OWNER noughts", "postgres")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if (self.folder / "data/postmaster.pid").exists():
            self.stop("immediate")
        shutil.rmtree(self.folder)

    def give_to_owner(self, path):
        if AS_OWNER:
            shutil.chown(path, "postgres")

    def tool(self, command):
        return run(f"{AS_OWNER} {PROGRAMS}/{command}", cwd=self.folder)

    def start(self, options=""):
        place = f"-p {self.port} -h 127.0.0.1 -k {self.folder}"
        self.tool(f"pg_ctl -D data -l log -o '{place} {options}' start")

    def stop(self, mode="fast"):
        """`immediate` is a crash, from which it has to recover."""
        self.tool(f"pg_ctl -D data -m {mode} stop")

    def sql(self, query, database="noughts"):
        place = f"-h {self.folder} -p {self.port} -U postgres -d {database}"
        return self.tool(f'psql {place} -Atc "{query}"').splitlines()

    def url(self, port=None):
        return f"postgres://noughts:{PASSWORD}@127.0.0.1:{port or self.port}/noughts"


class Cable:
    """Passes TCP on to a port. While it is cut, bytes wait, as they do behind a dead switch."""

    def __init__(self, target):
        self.target, self.is_whole = target, threading.Event()
        self.is_whole.set()
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        while True:
            near, _ = self.listener.accept()
            try:
                far = socket.create_connection(("127.0.0.1", self.target))
            except ConnectionError:
                near.close()
                continue
            for ends in [(near, far), (far, near)]:
                ends[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                threading.Thread(target=self._pass_on, args=ends, daemon=True).start()

    def _pass_on(self, source, sink):
        with source, contextlib.suppress(OSError):
            try:
                while data := source.recv(65536):
                    self.is_whole.wait()
                    sink.sendall(data)
            finally:
                sink.shutdown(socket.SHUT_RDWR)


class Node:
    """One server, which comes back on the same port."""

    def __init__(self, machine, postgres, flags=""):
        self.machine, self.cable = machine, Cable(postgres.port)
        self.url, self.address = postgres.url(self.cable.port), "127.0.0.1:0"
        self.flags = f"--admin-key {machine.home}/admin.key {flags}"
        self.start()

    def start(self):
        command = f"noughts-server {self.address} {self.flags}"
        self.process = self.machine.start(command, NOUGHTS_DATABASE=self.url)
        self.address = self.process.expect("listening on ")

    def kill(self):
        self.process.popen.kill()
        self.process.status()

    def client(self, name, flags="--ui lines", **options):
        self.machine.address = self.address
        return self.machine.client(name, flags, **options)

    def admin(self, command):
        place = f"--server {self.address} --key {self.machine.home}/admin.key --patience 30"
        tool = self.machine.start(f"noughts-admin {place} {command}")
        assert tool.status() == 0, tool.output()
        return "\n".join(tool.output())

    def listing(self, what):
        return json.loads(self.admin(f"{what} --json"))
