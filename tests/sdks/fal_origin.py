"""Points fal-client at a fake where its variables cannot: for uploads, and for plain HTTP. No audit uses this."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from unittest import mock


@contextmanager
def pointed_at(server: str) -> Iterator[None]:
    urls: dict[str, Any] = {
        "QUEUE_URL_FORMAT": server + "/",
        "RUN_URL_FORMAT": server + "/",
        "REST_URL": server,
        "CDN_URL": server,
    }
    with mock.patch.multiple("fal_client.client", **urls):
        yield
