"""Helper: paid starts that are never resent blindly, and reads that are retried with a growing pause."""

import json
import time
from urllib.parse import urljoin

from shared_files import is_whole_media
from shared_wire import RequestError, origin, send


def call(method, url, headers, body=None, timeout=60):
    status, _, data = send(method, url, headers, body, timeout)
    if status not in (200, 201, 202):
        raise RequestError(f"HTTP {status}", status)
    try:
        reply = json.loads(data)
    except ValueError:
        reply = None
    if not isinstance(reply, dict):
        raise RequestError("unreadable reply")
    return reply


def is_rate_limit(error):
    return error.status == 429


def is_transient(error):
    return error.status in (None, 408, 425, 429) or error.status >= 500


def retry(action, when, tries=4):
    for attempt in range(tries - 1):
        try:
            return action()
        except RequestError as error:
            if not when(error):
                raise
        time.sleep(2**attempt)
    return action()


def start(url, headers, body, tries=3):
    """Only a 429 proves that nothing was bought, so nothing else is sent again."""
    return retry(lambda: call("POST", url, headers, body, timeout=180), is_rate_limit, tries)


def get_json(url, headers, tries=4):
    return retry(lambda: call("GET", url, headers), is_transient, tries)


def download_once(url, headers):
    for _ in range(3):
        if not isinstance(url, str) or not url.startswith(("https://", "http://")):
            raise RequestError("the result has no usable link", 400)
        status, reply_headers, data = send("GET", url, headers, timeout=120)
        if status in (301, 302, 303, 307, 308) and reply_headers["Location"]:
            target = urljoin(url, reply_headers["Location"])
            url, headers = target, headers if origin(target) == origin(url) else None
        elif status != 200:
            raise RequestError(f"HTTP {status} from the file host", status)
        elif is_whole_media(data):
            return data
        else:
            raise RequestError("the download is not a whole image or video")
    raise RequestError("too many redirects", 400)


def download(url, headers=None):
    return retry(lambda: download_once(url, headers), is_transient)
