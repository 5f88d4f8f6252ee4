"""Starts a failed prediction of a public model again, which is free, and logs each failure's traceback."""

import logging
import sys

from plain_http import (
    KEY,
    OUT,
    FetchError,
    dig,
    document,
    download,
    is_png,
    patiently,
    pause,
    read_json,
    start,
)

AUTH = {"Authorization": "Bearer " + KEY}
MODEL = "/v1/models/black-forest-labs/flux-dev/predictions"
ENDINGS = ("succeeded", "failed", "canceled", "aborted")
log = logging.getLogger("render")


class UnbilledFailureError(Exception):
    pass


def predict():
    prediction = document(start(MODEL, AUTH, {"input": {"prompt": "a fox", "output_format": "png"}}))
    if not prediction.get("id"):
        raise FetchError("the start gave no id, and may have been billed")
    log.info("prediction=%s", prediction["id"])
    path = f"/v1/predictions/{prediction['id']}"
    while prediction.get("status") not in ENDINGS:
        pause(0.4)
        prediction = read_json(path, AUTH)
    if prediction["status"] == "failed" and "NSFW" not in str(prediction.get("error")):
        raise UnbilledFailureError("the model failed")
    if prediction["status"] != "succeeded" or not prediction.get("output"):
        raise FetchError(f"it ended as {prediction['status']}, with no image")
    # Each try reads the prediction again, since its link may have expired.
    return patiently(lambda: download(dig(read_json(path, AUTH), "output", 0), is_png))


def main():
    for attempt in range(3):
        try:
            pause(0.4 * attempt)
            (OUT / f"fox.attempt-{attempt + 1}.png").write_bytes(predict())
            return 0
        except UnbilledFailureError:
            log.exception("attempt %d of 3 failed, at no charge", attempt + 1)
        except FetchError:
            log.exception("giving up")
            break
    return 1


logging.basicConfig(level=logging.INFO, format="%(levelname)s %(message)s")
sys.exit(main())
