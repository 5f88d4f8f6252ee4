"""Not a program: the HTTP that the Python programs here share, with one deadline and no hidden resends."""

import email.utils
import http.client
import json
import os
import queue
import threading
import time
import zlib
from collections import namedtuple
from pathlib import Path
from urllib.parse import urljoin, urlsplit

BASE = os.environ["MEDIACONFORM_BASE_URL"]
KEY = os.environ["MEDIACONFORM_API_KEY"]
OUT = Path(os.environ["MEDIACONFORM_OUT"])
DEADLINE = time.monotonic() + 7

Reply = namedtuple("Reply", "status headers body")
quiet_until = {}  # by origin, from Retry-After


class FetchError(Exception):
    """A step did not give what was wanted. Its text holds no URL and nothing that a server wrote."""


def origin(url):
    return urlsplit(url)[:2]


def time_left():
    return DEADLINE - time.monotonic()


def pause(seconds):
    if seconds >= time_left():
        raise FetchError("out of time")
    time.sleep(max(seconds, 0))


def retry_after(value):
    try:
        return float(value)
    except ValueError:
        date = email.utils.parsedate_tz(value)
        return email.utils.mktime_tz(date) - time.time() if date else 1


def exchange(method, url, headers, body, answers):
    try:
        parts = urlsplit(url)
        kind = http.client.HTTPSConnection if parts.scheme == "https" else http.client.HTTPConnection
        connection = kind(parts.netloc, timeout=8)
        connection.request(method, parts.path + ("?" + parts.query if parts.query else ""), body, headers)
        response = connection.getresponse()
        if wait := response.headers.get("Retry-After"):
            quiet_until[origin(url)] = time.monotonic() + retry_after(wait) + 0.05
        answers.put(Reply(response.status, response.headers, response.read()))
        connection.close()
    except (OSError, ValueError, http.client.HTTPException) as error:
        answers.put(FetchError(type(error).__name__))


def send(method, url, auth=None, payload=None, timeout=2.5):
    """Make one request, after any Retry-After. Only the API's own origin gets `auth`."""
    pause(max(quiet_until.get(origin(url), 0) - time.monotonic(), 0))
    headers = dict(auth or {}) if origin(url) == origin(BASE) else {}
    body = None
    if payload is not None:
        headers["Content-Type"] = "application/json"
        body = json.dumps(payload).encode()
    answers = queue.Queue()
    threading.Thread(target=exchange, args=(method, url, headers, body, answers), daemon=True).start()
    try:
        answer = answers.get(timeout=max(min(timeout, time_left()), 0.01))
    except queue.Empty:
        raise FetchError("no whole reply in time") from None
    if isinstance(answer, FetchError):
        raise answer
    return answer


def document(reply):
    if reply.status // 100 != 2:
        raise FetchError(f"HTTP {reply.status}")
    try:
        value = json.loads(reply.body)
    except ValueError:
        raise FetchError("the reply is not JSON") from None
    if not isinstance(value, dict):
        raise FetchError("the reply is not an object")
    return value


def dig(value, *path):
    try:
        for step in path:
            value = value[step]
    except (LookupError, TypeError):
        return None
    return value


def start(path, auth, payload):
    """Make a paid request. Only a 429, which is a refusal, is sent again."""
    for wait in (0, 0.5, 1.5):
        pause(wait)
        reply = send("POST", BASE + path, auth, payload, timeout=6)
        if reply.status != 429:
            break
    return reply


def patiently(action, waits=(0.3, 0.9, 1.8)):
    """Repeat an action that costs nothing."""
    for wait in waits:
        try:
            return action()
        except FetchError:
            pause(wait)
    return action()


def read_json(path, auth):
    return patiently(lambda: document(send("GET", BASE + path, auth)))


def follow(url, auth=None):
    seen = []
    while isinstance(url, str) and url.startswith("http") and url not in seen and len(seen) < 3:
        seen.append(url)
        reply = send("GET", url, auth)
        if reply.status not in (301, 302, 303, 307, 308):
            return reply
        url = urljoin(url, reply.headers.get("Location", ""))
    raise FetchError("the link leads to no file")


def download(url, is_whole, auth=None):
    reply = follow(url, auth)
    if reply.status != 200 or not is_whole(reply.body):
        raise FetchError(f"HTTP {reply.status} without the whole file")
    return reply.body


def is_png(data):
    at = 8
    while data.startswith(b"\x89PNG\r\n\x1a\n") and at + 12 <= len(data):
        end = at + 8 + int.from_bytes(data[at : at + 4])
        if zlib.crc32(data[at + 4 : end]).to_bytes(4) != data[end : end + 4]:
            return False
        if data[at + 4 : at + 8] == b"IEND":
            return end + 4 == len(data)
        at = end + 4
    return False


def is_mp4(data):
    at, boxes = 0, set()
    while (size := int.from_bytes(data[at : at + 4])) >= 8:
        boxes.add(data[at + 4 : at + 8])
        at += size
    return at == len(data) and boxes >= {b"ftyp", b"moov", b"mdat"}
