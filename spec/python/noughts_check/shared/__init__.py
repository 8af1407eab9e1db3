"""The checks that are the same for a server and for a client. They use only `Trial`."""

from . import delivery, receiving, traffic

CHECKS = [*receiving.CHECKS, *delivery.CHECKS, *traffic.CHECKS]
