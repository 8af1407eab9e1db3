"""A proxy that holds the keys of both sides, so that it can change what a real server does.

As it stands it changes nothing: each packet goes on with the same id, number and plaintext. A
subclass plants a fault by overriding one of the methods under "What a fault may change".
"""

import hashlib
import secrets
import selectors
import socket
import threading
from contextlib import suppress
from dataclasses import replace

from noughts_check.client.responder import Responder
from noughts_client import noise, packets, plaintext
from noughts_client.errors import Malformed
from noughts_client.packets import Kind, Sealed
from noughts_client.plaintext import Type


def stand_in(public_key):
    """The secret that the proxy uses towards the server in place of a client's key."""
    return hashlib.sha256(public_key).digest()


class Session:
    def __init__(self, client_ephemeral):
        self.client_ephemeral = client_ephemeral
        self.server_welcome = self.responder = self.client_keys = self.server_keys = None
        # For a fault that needs a memory.
        self.seen = set()


class Proxy:
    def __init__(self, server_port):
        self._server = "127.0.0.1", int(server_port)
        self._static = secrets.token_bytes(noise.KEY_SIZE)
        self._selector = selectors.DefaultSelector()
        self._front = self._listen()
        self.port = self._front.getsockname()[1]
        # The server must see a client's change of port, so each port has a socket of its own.
        self._backs = {}
        self._client_of = {}
        self._sessions = {}
        self._is_stopping = False
        self._thread = threading.Thread(target=self._run)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._is_stopping = True
        self._thread.join()
        for sock in self._front, *self._backs.values():
            sock.close()
        self._selector.close()

    # What a fault may change.

    def path_of(self, client, id):
        """The server takes datagrams with the same path to be from the same address."""
        return client

    def static_for(self, client_key):
        return stand_in(client_key)

    def decode(self, datagram):
        return packets.decode(datagram)

    def open(self, packet, key):
        return packet.open(key)

    def packet_to_server(self, session, number, body):
        return number, body

    def packet_to_client(self, session, number, body):
        return number, body

    def frame_to_server(self, session, frame):
        """Return the frame to send on, or None to leave it out."""
        return change_message(frame, self.message_to_server)

    def frame_to_client(self, session, frame):
        return change_message(frame, self.message_to_client)

    def message_to_server(self, message):
        return message

    def message_to_client(self, message):
        return message

    # The forwarding itself.

    def _listen(self):
        sock = socket.socket(type=socket.SOCK_DGRAM)
        sock.bind(("127.0.0.1", 0))
        self._selector.register(sock, selectors.EVENT_READ)
        return sock

    def _run(self):
        while not self._is_stopping:
            for key, _ in self._selector.select(0.1):
                with suppress(Malformed, OSError):
                    datagram, source = key.fileobj.recvfrom(2000)
                    if key.fileobj is self._front:
                        self._forward(self.decode(datagram), source)
                    else:
                        answer = self._from_server(packets.decode(datagram))
                        self._front.sendto(answer, self._client_of[key.fileobj])

    def _forward(self, packet, client):
        datagram = self._from_client(packet)
        path = self.path_of(client, packet.id)
        if path not in self._backs:
            self._backs[path] = self._listen()
        self._client_of[self._backs[path]] = client
        self._backs[path].sendto(datagram, self._server)

    def _from_client(self, packet):
        session = self._sessions.get(packet.id)
        if isinstance(packet, Sealed):
            if not (session and session.client_keys):
                return packets.seal(bytes(32), packet.id, packet.number, b"")
            body = self.open(packet, session.client_keys.receiving)
            body = _change_frames(body, lambda frame: self.frame_to_server(session, frame))
            number, body = self.packet_to_server(session, packet.number, body)
            return packets.seal(session.server_keys.sending_key, packet.id, number, body)
        if packet.kind is Kind.HELLO:
            ephemeral = packet.body[2:34]
            if not (session and session.responder):
                self._sessions[packet.id] = Session(ephemeral)
            ours = noise.public_key(stand_in(ephemeral))
            return replace(packet, body=packet.body[:2] + ours + packet.body[34:]).encode()
        if packet.kind is Kind.FINISH and session and session.responder:
            # A Finish that is not authentic goes on as it is, and is not authentic there either.
            with suppress(Malformed):
                return replace(packet, body=self._finish(session, packet)).encode()
        return packet.encode()

    def _finish(self, session, packet):
        finished = session.responder.finish(packet.body)
        session.client_keys = finished.keys
        session.server_keys = noise.agree(
            packets.MAGIC + packets.VERSION.to_bytes(2) + packet.id.to_bytes(8),
            self.static_for(finished.client_key),
            stand_in(session.client_ephemeral),
            session.server_welcome,
        )
        return session.server_keys.message_3

    def _from_server(self, packet):
        session = self._sessions.get(packet.id)
        if isinstance(packet, Sealed):
            if not (session and session.server_keys):
                raise Malformed("a packet for whoever had this port before")
            body = packet.open(session.server_keys.receiving_key)
            body = _change_frames(body, lambda frame: self.frame_to_client(session, frame))
            number, body = self.packet_to_client(session, packet.number, body)
            return packets.seal(session.client_keys.sending, packet.id, number, body)
        if packet.kind is Kind.WELCOME:
            session.server_welcome = packet.body
            ephemeral = stand_in(packet.body)
            session.responder = Responder(
                packet.id, session.client_ephemeral, self._static, ephemeral
            )
            return replace(packet, body=session.responder.welcome).encode()
        return packet.encode()


def change_message(frame, change):
    if frame.type is not Type.MESSAGE:
        return frame
    sequence, message = plaintext.split_message(frame)
    return plaintext.message_frame(sequence, change(message))


def _change_frames(body, change):
    """A plaintext that needs no change is kept as it is, with any flaws and unknown frames."""
    with suppress(Malformed):
        report, frames = plaintext.decode(body)
        changed = [change(frame) for frame in frames]
        if changed != frames:
            return plaintext.encode(report, filter(None, changed))
    return body
