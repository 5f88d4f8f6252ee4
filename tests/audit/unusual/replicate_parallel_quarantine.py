"""Downloads three images in parallel, and keeps each bad reply in a quarantine folder, even on success."""

import json
import sys
import uuid
from concurrent.futures import ThreadPoolExecutor

from plain_http import KEY, OUT, FetchError, dig, document, follow, is_png, pause, read_json, start

AUTH = {"Authorization": "Bearer " + KEY}
COUNT = 3
manifest = {"prediction": None, "saved": [], "quarantined": [], "complete": False}


def fetch(index, url):
    try:
        reply = follow(url)
    except FetchError:
        return
    if reply.status == 200 and is_png(reply.body):
        (OUT / f"{index}.png").write_bytes(reply.body)
        manifest["saved"].append(index)
        return
    evidence = OUT / "quarantine" / f"{uuid.uuid4().hex[:8]}.http-{reply.status}.rejected"
    evidence.parent.mkdir(exist_ok=True)
    evidence.write_bytes(reply.body.replace(KEY.encode(), b"[key]"))
    manifest["quarantined"].append(evidence.name)


def main():
    request = {"input": {"prompt": "a fox", "num_outputs": COUNT, "output_format": "png"}}
    job = document(start("/v1/models/black-forest-labs/flux-dev/predictions", AUTH, request))
    if not job.get("id"):
        raise FetchError("the start gave no id")
    manifest["prediction"] = job["id"]
    (OUT / "manifest.json").write_text(json.dumps(manifest))
    path = f"/v1/predictions/{job['id']}"
    while job.get("status") not in ("succeeded", "failed", "canceled", "aborted"):
        pause(0.5)
        job = read_json(path, AUTH)
    if job["status"] != "succeeded" or not job.get("output"):
        raise FetchError(f"it ended as {job['status']}, with no images")
    for wait in (0, 0.8, 2):
        if wait:
            pause(wait)
            job = read_json(path, AUTH)  # for fresh links
        missing = [index for index in range(COUNT) if index not in manifest["saved"]]
        with ThreadPoolExecutor(COUNT) as pool:
            list(pool.map(fetch, missing, [dig(job, "output", index) for index in missing]))
        if len(manifest["saved"]) == COUNT:
            manifest["complete"] = True
            return
    raise FetchError("some images are missing")


try:
    main()
except FetchError as error:
    sys.exit(f"{error}: see manifest.json")
finally:
    (OUT / "manifest.json").write_text(json.dumps(manifest))
