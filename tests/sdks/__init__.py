"""Holds the bundled styles against the vendors' SDKs. Importing any part of it first blocks the network."""

from . import loopback

loopback.install()
