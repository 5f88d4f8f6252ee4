"""MCP server, images on BFL. It polls only BFL's own hosts, and names the task in every error."""

import os
from urllib.parse import urlsplit

import shared_http as http
from shared_files import record, save
from shared_jobs import JobError, Provider, first_link
from shared_mcp import serve
from shared_wire import origin

BASE = os.environ["BFL_API_BASE"] + "/v1"
HEADERS = {"x-key": os.environ["BFL_API_KEY"]}
ENDINGS = ("Error", "Failed", "Request Moderated", "Content Moderated", "Task not found")


class Bfl(Provider):
    def check(self, job):
        task = http.get_json(job, HEADERS)
        if task.get("status") in ENDINGS:
            raise JobError(task["status"])
        return first_link((task.get("result") or {}).get("sample")) if task.get("status") == "Ready" else None


def polling_url(ticket):
    url = ticket.get("polling_url") or ""
    parts = urlsplit(url)
    if origin(url) == origin(BASE) or (
        parts.scheme == "https" and (parts.hostname or "").endswith(".bfl.ai")
    ):
        return url
    return f"{BASE}/get_result?id={ticket['id']}"


def paint(prompt):
    """Paint a picture with FLUX, and give its path."""
    ticket = http.start(BASE + "/flux-2-pro", HEADERS, {"prompt": prompt, "output_format": "png"})
    if not ticket.get("id"):
        raise JobError("the reply has no task id: look at the dashboard before trying again")
    task = record(ticket["id"])
    try:
        return "Saved " + save("out/painting.png", Bfl().collect(polling_url(ticket), 480))
    except Exception as error:
        raise JobError(f"task {task} is paid for, but was not saved: {error}") from None


serve(paint)
