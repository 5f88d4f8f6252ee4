"""Shortens the start of the commands that run the fake server."""

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def loading() -> Iterator[None]:
    """For the imports and the reading that come before any work. Start no process inside it.

    What is loaded now lives to the end, so collecting garbage would only cost time. And importing aiohttp reads
    every root certificate twice, a third of its cost, for an HTTPS client that these commands never use.
    """
    certificates = os.environ.get("SSL_CERT_FILE")
    os.environ["SSL_CERT_FILE"] = os.devnull
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
        del os.environ["SSL_CERT_FILE"]
        if certificates is not None:
            os.environ["SSL_CERT_FILE"] = certificates
