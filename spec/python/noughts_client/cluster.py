"""The field type of a cluster's messages (cluster.md)."""

from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address

from .codec import U16, Codec, Reader, byte, record

Host = IPv4Address | IPv6Address


@dataclass(frozen=True)
class Address:
    host: Host
    port: int

    def __str__(self) -> str:
        host = f"[{self.host}]" if self.host.version == 6 else self.host
        return f"{host}:{self.port}"


def _read_host(reader: Reader) -> Host:
    return IPv6Address(reader.take(16)) if byte(0, 1).read(reader) else IPv4Address(reader.take(4))


def _write_host(host: Host) -> bytes:
    return (b"\1" if host.version == 6 else b"\0") + host.packed


ADDRESS = record(Address, Codec(_read_host, _write_host), U16)
