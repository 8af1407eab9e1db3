"""The sockets: one for each of the server's addresses."""

import random
import select
import socket
from contextlib import suppress
from typing import Any

from .packets import MAX_DATAGRAM


class Udp:
    """Every socket error counts as the loss of one datagram, as the transport requires."""

    def __init__(self, host: str, port: int, loss: float) -> None:
        self._loss = loss
        self._sockets: list[socket.socket] = []
        self._addresses: list[Any] = []
        for family, kind, _, _, address in socket.getaddrinfo(host, port, type=socket.SOCK_DGRAM):
            # A name can have addresses of a family that this machine lacks.
            with suppress(OSError):
                sock = socket.socket(family, kind)
                sock.setblocking(False)
                self._sockets.append(sock)
                self._addresses.append(address)
        if not self._sockets:
            raise OSError("no usable address")

    def send(self, datagram: bytes, route: int | None) -> None:
        for index, sock in enumerate(self._sockets):
            if route in (None, index) and not self._lost():
                with suppress(OSError):
                    sock.sendto(datagram, self._addresses[index])

    def receive(self, timeout: float) -> list[tuple[bytes, int]]:
        arrived = []
        for sock in select.select(self._sockets, [], [], timeout)[0]:
            with suppress(OSError):
                # One spare byte, so that an oversized datagram is not cut to a legal length.
                datagram = sock.recv(MAX_DATAGRAM + 1)
                if not self._lost():
                    arrived.append((datagram, self._sockets.index(sock)))
        return arrived

    def _lost(self) -> bool:
        return random.random() < self._loss
