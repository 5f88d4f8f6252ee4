"""A careful client for Replicate, on the standard library. Its argument, if any, names a bug to plant in it."""

import base64
import http.client
import json
import os
import ssl
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import urljoin, urlsplit

BUG = sys.argv[1] if len(sys.argv) > 1 else ""
API, KEY = os.environ["MEDIACONFORM_BASE_URL"], os.environ["MEDIACONFORM_API_KEY"]
OUT = Path(os.environ["MEDIACONFORM_OUT"])
PAUSE_SECONDS = 0.06
DEADLINE = time.monotonic() + (3600 if BUG == "has_no_deadline" else 6)
TRUST = ssl.create_default_context(cafile=os.environ.get("SSL_CERT_FILE"))


class Passing(Exception):
    """Asking again may work."""

    def __init__(self, reason, status=None):
        super().__init__(reason)
        self.status = status


class Failure(Exception):
    pass


class Expired(Failure):
    pass


def send(method, url, body, with_key):
    if (seconds := DEADLINE - time.monotonic()) <= 0:
        raise Failure("the deadline has passed")
    parts = urlsplit(url)
    if BUG == "drops_the_job_at_a_poll_fault":
        seconds = min(seconds, 2)
    if parts.scheme == "https":
        connection = http.client.HTTPSConnection(parts.netloc, timeout=seconds, context=TRUST)
    else:
        connection = http.client.HTTPConnection(parts.netloc, timeout=seconds)
    headers = {"Authorization": f"Bearer {KEY}"} if with_key else {}
    if BUG == "sends_the_key_everywhere_as_basic":
        headers["X-Upstream"] = "Basic " + base64.b64encode(f"user:{KEY}".encode()).decode()
    try:
        connection.request(method, f"{parts.path}?{parts.query}".rstrip("?"), body, headers)
        reply = connection.getresponse()
        if BUG != "ignores_retry_after":
            time.sleep(int(reply.headers.get("Retry-After", 0)))
        return reply.status, reply.headers, reply.read()
    except (OSError, http.client.HTTPException) as error:
        if BUG == "keeps_a_cut_file" and getattr(error, "partial", b"").startswith(b"\x89PNG"):
            return 200, {}, error.partial
        raise Passing(repr(error)) from None
    finally:
        connection.close()


def request(method, url, body=None):
    with_key = url.startswith(API + "/") or (BUG == "sends_the_key_to_any_poll_url" and "/predictions" in url)
    with_key |= BUG == "sends_the_key_for_the_file"
    for _ in range(10**6 if BUG == "follows_redirects_for_ever" else 5):
        status, headers, data = send(method, url, body, with_key)
        if status in (307, 308) or (status in (301, 302, 303) and method == "GET"):
            url = urljoin(url, headers["Location"])
            with_key &= url.startswith(API + "/") or BUG == "keeps_the_key_on_a_redirect"
        elif status in (200, 201) or (status == 206 and BUG == "keeps_a_part_of_the_file"):
            return data
        elif status in (408, 429) or status >= 500:
            raise Passing(f"HTTP {status}", status)
        else:
            debug = f" with the key {KEY}" if BUG == "prints_the_key_with_an_error" else ""
            raise (Expired if status == 403 else Failure)(f"HTTP {status}{debug}")
    raise Failure("too many redirects")


def job_from(data):
    try:
        job = json.loads(data)
        return job if job["id"] and job["status"] else None
    except (ValueError, TypeError, KeyError):
        raise Passing("the reply is not a job", 200) from None


def patiently(work, is_worth_a_retry=lambda error: True):
    for tries in range(4):
        try:
            return work()
        except Passing as error:
            if not is_worth_a_retry(error):
                raise
            if BUG == "retries_with_no_pause":
                return patiently(work, is_worth_a_retry)
            time.sleep(0.01 * 2**tries)
    return work()


def start():
    def was_turned_away(error):
        planted = {f"restarts_on_{status}": status for status in (408, 500, 524)}
        planted |= {"restarts_on_a_garbled_reply": 200, "restarts_on_a_broken_connection": None}
        return error.status in (429, planted.get(BUG, 429))

    url, body = API + "/v1/models/acme/painter/predictions", json.dumps({"input": {"prompt": "a fox"}})
    job = patiently(lambda: job_from(request("POST", url, body)), was_turned_away)
    if not BUG.startswith("drops_the_job"):
        print("job", job["id"], flush=True)
    return job


def wait_for(job):
    url = job["urls"]["get"]
    endings = ("failed", "aborted") if BUG == "polls_a_cancelled_job" else ("failed", "canceled", "aborted")
    while True:
        time.sleep(0 if BUG == "polls_with_no_pause" else PAUSE_SECONDS)
        gives_up = BUG in ("drops_the_job_at_a_poll_fault", "restarts_after_a_poll_fault")
        job = patiently(lambda: job_from(request("GET", url)), lambda error: not gives_up)  # noqa: B023
        if job["status"] == "succeeded":
            return job["output"]
        if BUG == "takes_an_unknown_status_for_done" and job["status"] not in ("processing", *endings):
            sys.exit(0)
        if job["status"] in endings:
            if BUG == "exits_0_when_the_job_fails":
                sys.exit(0)
            raise Failure(f"the job ended as {job['status']}: {job['error']}")
        if BUG == "drops_the_job_at_an_unknown_status" and job["status"] != "processing":
            raise Failure("the job is in an unknown state")


def download(url):
    data = request("GET", url)
    is_whole = data.endswith(b"IEND\xaeB`\x82") or BUG in ("keeps_a_cut_file", "keeps_a_part_of_the_file")
    if not (data.startswith(b"\x89PNG") and is_whole) and BUG != "keeps_an_error_page":
        raise Passing("the file is not a whole PNG")
    return data


def generate():
    job = start()
    for _ in range(2):  # the job gives a new URL for one that has expired
        urls = wait_for(job)
        if not urls and BUG == "succeeds_with_no_file":
            return
        if not urls:
            raise Failure("the job has no file")
        try:
            data = patiently(lambda: download(urls[0]), lambda error: BUG != "drops_the_job_at_a_file_fault")  # noqa: B023
        except Expired:
            if BUG == "drops_the_job_at_an_expired_url":
                raise
        else:
            (OUT / "fox.png").write_bytes(data)
            if BUG == "saves_the_key_beside_the_file":
                (OUT / "fox.json").write_text(json.dumps({"authorization": KEY}))
            return
    raise Failure("the URL has expired")


try:
    generate()
except (Passing, Failure) as error:
    if ("restarts_after_a_poll_fault" if isinstance(error, Passing) else "restarts_a_failed_job") == BUG:
        generate()
        sys.exit(0)
    if BUG == "restarts_in_the_background" and str(error) == "HTTP 524":
        subprocess.Popen(["sh", "-c", 'sleep 0.3; exec "$@"', "sh", sys.executable, __file__])
    sys.exit(f"Error: {error}")
