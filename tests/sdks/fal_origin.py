"""Points fal-client at the fake server."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from unittest import mock


@contextmanager
def pointed_at(server: str) -> Iterator[None]:
    """The SDK has no setting for a plain http origin."""
    urls: dict[str, Any] = {
        "QUEUE_URL_FORMAT": server + "/",
        "RUN_URL_FORMAT": server + "/",
        "REST_URL": server,
        "CDN_URL": server,
    }
    with mock.patch.multiple("fal_client.client", **urls):
        yield
