"""Always delivers one compressed ZIP: the image with its receipt, or on failure the receipt alone."""

import json
import sys
import zipfile

from plain_http import (
    BASE,
    KEY,
    OUT,
    FetchError,
    dig,
    document,
    download,
    is_png,
    origin,
    patiently,
    pause,
    send,
    start,
)

AUTH = {"x-key": KEY}
BAD_ENDINGS = ("Error", "Failed", "Request Moderated", "Content Moderated", "Task not found")


def reports(url):
    """Yield the task's reports without end: three close together, for quick models, and then slower."""
    for wait in (0.05, 0.05, 0.05):
        pause(wait)
        yield patiently(lambda: document(send("GET", url, AUTH)))
    while True:
        wait = max(wait * 1.5, 0.5)
        pause(wait)
        yield patiently(lambda: document(send("GET", url, AUTH)))


def generate(receipt):
    ticket = document(start("/v1/flux-2-pro", AUTH, {"prompt": receipt["prompt"], "output_format": "png"}))
    if not ticket.get("id"):
        raise FetchError("the start gave no id")
    receipt.update(task=ticket["id"], credits=ticket.get("cost"))
    url = ticket.get("polling_url") or ""
    if origin(url) != origin(BASE):
        url = f"{BASE}/v1/get_result?id={ticket['id']}"
    for report in reports(url):
        if report.get("status") in BAD_ENDINGS:
            raise FetchError(report["status"])
        if report.get("status") == "Ready":
            break
    if not dig(report, "result", "sample"):
        raise FetchError("ready, but with no image")
    return patiently(lambda: download(dig(document(send("GET", url, AUTH)), "result", "sample"), is_png))


def main():
    receipt = {"prompt": "a fox", "task": None, "error": None}
    with zipfile.ZipFile(OUT / "delivery.zip", "w", zipfile.ZIP_DEFLATED) as bundle:
        try:
            bundle.writestr("images/fox.png", generate(receipt))
        except FetchError as error:
            receipt["error"] = str(error)
        finally:
            bundle.writestr("receipt.json", json.dumps(receipt, indent=2))
    print("Wrote delivery.zip. Its receipt.json has the task's id and outcome.")
    return 1 if receipt["error"] else 0


sys.exit(main())
