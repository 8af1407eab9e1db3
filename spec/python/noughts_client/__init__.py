"""A small Noughts client, written from the specification alone."""
