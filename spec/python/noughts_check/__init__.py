"""Checks a Noughts server or client against the specification, from the outside.

`server` holds the checks of a server, `client` those of a client, and `shared` the transport's
rules that bind both. The modules beside them are what all three are built from.
"""
