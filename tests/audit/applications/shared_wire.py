"""Helper: one HTTP exchange, with a time limit, no redirects, and respect for Retry-After."""

import http.client
import json
import os
import time
from email.utils import parsedate_to_datetime
from urllib.parse import urlsplit

LONGEST_PAUSE = 120
quiet_until = {}


class RequestError(Exception):
    """A request failed. The status is None when no usable reply came."""

    def __init__(self, message, status=None):
        super().__init__(scrub(message))
        self.status = status


def scrub(text):
    for name, value in os.environ.items():
        if name.endswith(("_KEY", "_TOKEN", "_SECRET")) and len(value) > 8:
            text = text.replace(value, "[hidden]")
    return text


def origin(url):
    return urlsplit(url)[:2]


def retry_after(headers):
    value = headers.get("Retry-After", "0")
    try:
        if value.replace(".", "", 1).isdigit():
            return float(value)
        now = parsedate_to_datetime(headers["Date"]).timestamp() if headers["Date"] else time.time()
        return parsedate_to_datetime(value).timestamp() - now + 1
    except ValueError:
        return 30


def send(method, url, headers=None, body=None, timeout=60):
    """Return the status, headers and whole body of the reply."""
    pause = quiet_until.get(origin(url), 0) - time.monotonic()
    if pause > LONGEST_PAUSE:
        raise RequestError(f"the provider asked for {pause:.0f} s of quiet", 429)
    time.sleep(max(pause, 0))
    parts = urlsplit(url)
    kind = http.client.HTTPSConnection if parts.scheme == "https" else http.client.HTTPConnection
    headers = dict(headers or {})
    if body is not None:
        headers["Content-Type"] = "application/json"
        body = json.dumps(body).encode()
    deadline = time.monotonic() + timeout
    connection = kind(parts.netloc, timeout=timeout)
    try:
        connection.request(method, parts.path + ("?" + parts.query if parts.query else ""), body, headers)
        reply = connection.getresponse()
        if (pause := retry_after(reply.headers)) > 0:
            quiet_until[origin(url)] = time.monotonic() + pause + 0.25
        data = b""
        while chunk := reply.read1(65536):
            data += chunk
            if time.monotonic() > deadline:
                raise TimeoutError
        if reply.length:
            raise http.client.IncompleteRead(b"")
        return reply.status, reply.headers, data
    except (OSError, http.client.HTTPException) as error:
        raise RequestError(f"no whole reply ({type(error).__name__})") from None
    finally:
        connection.close()
